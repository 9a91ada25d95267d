import { describe, expect, test } from 'vitest'
import { createRanker } from '../../src/core/search'
import { matchSkills } from '../../src/features/skills/match'
import { builtIns, catalogue, crowd, matcher, outcomes } from '../fixtures/skill-match'
import tuning from '../fixtures/skill-match/tuning.json'

describe.each([builtIns, catalogue, crowd].map((skills) => ({ skills, size: skills.length })))(
  'among $size skills',
  async ({ skills }) => {
    const match = await matcher(skills)

    test.each([
      ['Review my uncommitted changes', 'review'],
      ['Looks good, commit this.', 'commit'],
      ['Commit this, but don’t push', 'commit'],
      ['Could you commit the changes?', 'commit'],
      ['Use the skill-creator skill on my notes about onboarding', 'skill-creator'],
    ])('"%s" loads %s', (prompt, name) => {
      expect(match(prompt).confident?.name).toBe(name)
    })

    test.each([
      'Delete the git commit',
      'Add a commit message field',
      'Write a script that commits the staged changes to git',
      "Don't stage, commit or push",
      'If I approve, commit this',
      'How do I commit changes to git?',
      'Label it "Commit the changes"',
      'I committed the changes to git',
      'It prints:\n12:00:01 starting\nCommit changes\n12:00:02 exit 1',
      'See\n```\ncommit this\n```',
    ])('%j loads nothing', (prompt) => {
      expect(match(prompt).confident).toBeUndefined()
    })

    test('loads no wrong skill for the tuning prompts, and seldom suggests one needlessly', () => {
      const { wrongLoads, needlessSuggestions } = outcomes(match, tuning)
      expect(wrongLoads).toEqual([])
      expect(needlessSuggestions.length / tuning.nothing.length).toBeLessThan(0.15)
    })
  },
)

test.each([
  'The invoice rounding test fails. Find the cause, adjust the limits involved and run the tests.',
  'Create a new file and move the existing code into it',
  'Improve the error messages in this project',
  'Fix the bug in the selected code',
  'Make the changes and run the tests',
  'Add a review form to the product page',
  '',
])('the built-in skills leave "%s" alone', async (prompt) => {
  expect((await matcher(builtIns))(prompt)).toEqual({ suggested: [] })
})

test('finds most of the skills that the tuning prompts want', async () => {
  const { rightLoads, rightSuggestions } = outcomes(await matcher(catalogue), tuning)
  const wanted = Object.values(tuning.wanted).flat().length
  expect(rightLoads.length / wanted).toBeGreaterThan(0.4)
  expect((rightLoads.length + rightSuggestions.length) / wanted).toBeGreaterThan(0.8)
})

test('suggests two, and loads none, of several skills that fit alike', async () => {
  const match = await matcher(['a1', 'b1', 'c1'].map((name) => ({ name, description: 'Merge PDF documents' })))
  const { confident, suggested } = match('Merge the PDF documents')
  expect(confident).toBeUndefined()
  expect(suggested).toHaveLength(2)
})

test('ignores what a description rules out', async () => {
  const match = await matcher([{ name: 'schema', description: 'Alters tables. Do not use for tuning slow queries.' }])
  expect(match('Tune the slow queries')).toEqual({ suggested: [] })
})

test('returns only the skills on offer, though the ranker knows more', async () => {
  const ranker = await createRanker(builtIns, ({ name, description }) => ({ name, text: description }))
  const offered = builtIns.filter(({ name }) => name !== 'commit')
  expect(matchSkills(offered, ranker, 'commit this')).toEqual({ suggested: [] })
})
