import { chmodSync, existsSync, linkSync, lstatSync, statSync, symlinkSync } from 'node:fs'
import iconv from 'iconv-lite'
import { describe, expect, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { tempProject } from '../support/files'

const edit = (old_string, new_string, more) => call('edit_file', { file_path: 'f', old_string, new_string, ...more })
const read = call('read_file', { file_path: 'f' })
const write = (content) => call('write_file', { file_path: 'f', content })

describe('an edit changes only what it targets', () => {
  test.each([
    ['CRLF', 'a\r\nb\r\nc\r\n', edit('a\nb', 'a\nx\nb'), 'a\r\nx\r\nb\r\nc\r\n'],
    [
      'CRLF, replacing all',
      'a\r\nb\r\na\r\nb\r\n',
      edit('a\nb', 'x\ny', { replace_all: true }),
      'x\r\ny\r\nx\r\ny\r\n',
    ],
    ['CRLF, within one line', 'a\r\nb\r\n', edit('a', 'x\ny'), 'x\r\ny\r\nb\r\n'],
    ['mixed line ends', 'a\r\nb\nc\r\nd\n', edit('a\nb\nc\nd', 'a\nb\nc\nD'), 'a\r\nb\nc\r\nD\n'],
    ['no final newline', 'a\nb', edit('b', 'c'), 'a\nc'],
    ['a BOM, on line one', '\ufeffa\nb\n', edit('a', 'x'), '\ufeffx\nb\n'],
    ['dollar patterns', 'a b', edit('a', "$& $$ $' $1"), "$& $$ $' $1 b"],
    ['dollar patterns, replacing all', 'a a', edit('a', '$&$$', { replace_all: true }), '$&$$ $&$$'],
    [
      'tabs, sought with spaces',
      'func f() {\n\tif a {\n\t\tb()  \n\t}\n}\n',
      edit(
        '    if a {\n        b()\n    }',
        '    if a {\n        b()\n        for {\n            c()\n        }\n    }',
      ),
      'func f() {\n\tif a {\n\t\tb()  \n\t\tfor {\n\t\t\tc()\n\t\t}\n\t}\n}\n',
    ],
    [
      'tabs, from one level',
      'x {\n\tone()\n}\n',
      edit('  one()', '  if y {\n    one()\n  }'),
      'x {\n\tif y {\n\t\tone()\n\t}\n}\n',
    ],
    [
      'a block sought without its indent',
      'def f():\n    if a:\n        b\n',
      edit('if a:\n    b', 'if a:\n    c\nd'),
      'def f():\n    if a:\n        c\n    d\n',
    ],
    ['whole lines deleted loosely', 'a\n\tb\nc\n', edit('  b\n', ''), 'a\nc\n'],
  ])('%s', async (_, before, step, after) => {
    expect((await play({ f: before }, [step])).read('f')).toBe(after)
  })

  test.each([
    ['utf-16le', '\ufeff// héllo 世界'],
    ['utf-16be', '\ufeff// héllo 世界'],
    ['windows-1252', '// café – naïve, €5'],
    ['shift_jis', '// 合計を計算する'],
    ['gbk', '// 计算购物车中所有商品的总价格'],
  ])('%s is read rightly and written back as it was', async (encoding, comment) => {
    const bytes = (line) =>
      iconv.encode(`${comment}\r\n${line}\r\n${'export const more = () => 0\r\n'.repeat(100)}`, encoding)
    const added = `let total = 2 ${comment.replace('\ufeff', '')}`
    const chat = await play({ f: bytes('let total = 1') }, [read, edit('let total = 1', added)])
    expect(chat.results()[0]).toContain(comment.slice(1))
    expect(chat.bytes('f').equals(bytes(added))).toBe(true)
  })

  test('an encoding that shows only far down a file is kept too', async () => {
    const bytes = (first) => iconv.encode(`${first}\n${'plain\n'.repeat(20_000)}// café – naïve\n`, 'windows-1252')
    expect((await play({ f: bytes('old') }, [edit('old', 'new')])).bytes('f').equals(bytes('new'))).toBe(true)
  })

  test('a character that the encoding lacks is refused', async () => {
    const f = iconv.encode('// café – naïve\nx\n', 'windows-1252')
    const chat = await play({ f }, [edit('x', '世')])
    expect(chat.results()[0]).toMatch(/has no "世"/)
    expect(chat.bytes('f').equals(f)).toBe(true)
  })

  test('a whole rewrite keeps one BOM and the line ends', async () => {
    const chat = await play({ f: '\ufeffa\r\nb\r\n' }, [read, write('x\ny\n'), write('\ufeffx\nz\n')])
    expect(chat.read('f')).toBe('\ufeffx\r\nz\r\n')
  })

  test('a symbolic link and the mode survive', async () => {
    const project = tempProject({ 'run.sh': 'old' })
    chmodSync(project.path('run.sh'), 0o755)
    symlinkSync('run.sh', project.path('f'))
    await play({}, [edit('old', 'new')], { project })
    expect(lstatSync(project.path('f')).isSymbolicLink()).toBe(true)
    expect([project.read('run.sh'), statSync(project.path('run.sh')).mode & 0o777]).toEqual(['new', 0o755])
  })

  test('a hard link survives', async () => {
    const project = tempProject({ f: 'old' })
    linkSync(project.path('f'), project.path('twin'))
    await play({}, [edit('old', 'new')], { project })
    expect(project.read('twin')).toBe('new')
  })
})

describe('an edit that cannot be placed changes nothing', () => {
  test.each([
    ['two exact matches', 'x\ny\nx\n', edit('x', 'z'), /matches 2 places \(lines 1, 3\)/],
    ['two loose matches', '\ta b\n\t\ta b\n', edit('a  b', 'z'), /matches 2 places/],
    [
      'a near miss',
      'one\n\n\n\n\nconst limit = 10\n',
      edit('const limit = 20', 'z'),
      /nearest lines are:.*6→const limit = 10/s,
    ],
    ['indentation of another shape', 'if a:\n    b\nc\n', edit('if a:\n  b\n  c', 'z'), /nearest lines/],
    ['an empty old_string', 'x', edit('', 'z'), /old_string is empty/],
    ['a binary file', '\0\x01\x02\0\0\x05', edit('a', 'b'), /binary file/],
  ])('%s', async (_, f, step, error) => {
    const chat = await play({ f }, [step])
    expect(chat.results()[0]).toMatch(error)
    expect(chat.read('f')).toBe(f)
  })

  test.each([
    '// ... rest of the file unchanged',
    '// ... (keep everything else as is) ...',
    '# existing code remains the same',
    '<!-- remainder of the page -->',
  ])('a shrunken file with "%s" is blocked', async (placeholder) => {
    const f = Array.from({ length: 200 }, (_, n) => `line ${n}\n`).join('')
    const chat = await play({ f }, [read, write(`line 0\n${placeholder}\n`), write('line 0\n')])
    expect(chat.results().slice(1)).toEqual([expect.stringMatching(/would replace 198 lines/), 'Written.'])
  })
})

describe('a file that changed since it was read', () => {
  async function changedAfterRead(...steps) {
    const project = tempProject({ f: 'a\nb\n' })
    const userTypes = () => {
      project.write({ f: 'a\nb\nmine\n' })
      return steps[0]
    }
    return play({}, [read, userTypes, ...steps.slice(1)], { project })
  }

  test('is not overwritten until it is read again', async () => {
    const chat = await changedAfterRead(write('x\n'), read, write('x\nmine\n'))
    expect(chat.results()[1]).toMatch(/has changed since you read it/)
    expect(chat.read('f')).toBe('x\nmine\n')
  })

  test('takes an edit beside the change, which does not count as reading it', async () => {
    const chat = await changedAfterRead(edit('a', 'A'), write('x\n'))
    expect(chat.read('f')).toBe('A\nb\nmine\n')
    expect(chat.results()[1]).toMatch(/those changes were kept/)
  })

  test('or was never read, is not overwritten', async () => {
    expect((await play({ f: 'mine' }, [write('x')])).read('f')).toBe('mine')
  })

  test('while the user was being asked keeps both changes', async () => {
    const project = tempProject({ '../outside': 'a\n' })
    const answer = ({ view }) => {
      expect(view).toMatchObject({ type: 'diff', patch: '@@ -1,1 +1,1 @@\n-a\n+A' })
      project.write({ '../outside': 'a\nmine\n' })
      return { kind: 'allow' }
    }
    await play({}, [edit('a', 'A', { file_path: '../outside' })], { project, answer })
    expect(project.read('../outside')).toBe('A\nmine\n')
  })
})

test('an edit that misses does not quote a secret file before the user has allowed it', async () => {
  const chat = await play({ '.env': 'TOKEN=hush' }, [edit('TOKEN=x', 'y', { file_path: '.env' })], {
    answer: () => ({ kind: 'deny' }),
  })
  expect(chat.of('question')).toHaveLength(1)
  expect(JSON.stringify(chat.requests)).not.toContain('hush')
})

test('a file is overwritten only once all of it has been seen', async () => {
  const page = (offset) => call('read_file', { file_path: 'f', offset, limit: 2 })
  const chat = await play({ f: 'a\nb\nc\nd\n' }, [page(1), edit('a', 'A'), write('x\n'), page(3), write('y\n')])
  expect([chat.results()[2], chat.read('f')]).toEqual([expect.stringMatching(/only part of f/), 'y\n'])
})

test('what a read adds to a file is never written back', async () => {
  const copy =
    (file_path) =>
    ({ messages }) =>
      call('write_file', { file_path, content: messages.at(-1).content })
  const f = 'line\n'.repeat(12).trim()
  const chat = await play({ f, wide: 'x'.repeat(5000) }, [
    read,
    copy('copy'),
    call('read_file', { file_path: 'wide' }),
    copy('cut'),
  ])
  expect([chat.read('copy'), existsSync(chat.path('cut'))]).toEqual([f, false])
})

test('an edit that would change only line ends says that nothing changed', async () => {
  expect((await play({ f: 'a\r\n' }, [read, write('a\n')])).results()[1]).toMatch(/^Nothing changed/)
})

test('an ordinary comment in a shortened file is no placeholder', async () => {
  const chat = await play({ f: 'x\n'.repeat(100) }, [
    read,
    write(`// Returns the input unchanged\n${'x\n'.repeat(90)}`),
  ])
  expect(chat.results()[1]).toBe('Written.')
})

test('a UTF-8 file with a stray byte is read as UTF-8, and not damaged further', async () => {
  const f = Buffer.concat([Buffer.from('héllo wörld '), Buffer.from([0xe9]), Buffer.from(' x')])
  const chat = await play({ f }, [read, edit('x', 'é')])
  expect(chat.results()).toEqual([expect.stringContaining('héllo wörld'), expect.stringMatching(/not valid UTF-8/)])
  expect(chat.bytes('f').equals(f)).toBe(true)
})

test('write_file makes the folders that it needs', async () => {
  const chat = await play({}, [call('write_file', { file_path: 'a/b/c.txt', content: 'x\n' })])
  expect(existsSync(chat.path('a/b/c.txt'))).toBe(true)
  expect(chat.of('result')[0].view).toMatchObject({ type: 'diff', added: 1, removed: 0 })
})

test('a notebook is read as cells and edited in one of them', async () => {
  const outputs = [{ output_type: 'display_data', data: { 'image/png': 'AAAAIMAGE', 'text/plain': ['<Figure>'] } }]
  const notebook = (source) =>
    `${JSON.stringify(
      {
        cells: [
          { cell_type: 'markdown', source: '# T' },
          { cell_type: 'code', source, outputs },
        ],
        metadata: { n: 1 },
      },
      null,
      1,
    )}\n`
  const file_path = 'n.ipynb'
  const chat = await startChat({
    files: { [file_path]: notebook(['a = 1\n', 'b = "2"\n', 'plot()']) },
    script: [
      call('read_file', { file_path }),
      edit('a = 1\nb = "2"', 'a = 3\nb = "4"\nc = 5', { file_path }),
      call('write_file', { file_path, content: 'a = 1' }),
      'Done.',
    ],
  })
  await chat.say()
  expect(chat.results()[0]).toMatch(/\[cell 2: code\].*b = "2".*without its image\/png.*<Figure>/s)
  expect(chat.results()[0]).not.toContain('AAAAIMAGE')
  expect(chat.results()[2]).toMatch(/not notebook JSON/)
  expect(chat.read(file_path)).toBe(notebook(['a = 3\n', 'b = "4"\n', 'c = 5\n', 'plot()']))
})
