/** `tiller login` and `tiller logout`. */
import type { Accounts, Way } from '../features/accounts'
import { lacksUrl, type Provider } from '../models/providers'
import type { Local } from '../wiring/local'
import { browserHere, checkKey, type ReadLine, withHiddenInput } from './input'
import { type Flags, UsageError } from './options'
import { printAside, printJson, printOut } from './print'

export async function loginCommand(
  verb: 'login' | 'logout',
  [name, ...extra]: string[],
  { accounts, models }: Local,
  flags: Flags,
): Promise<number> {
  if (extra.length > 0) throw new UsageError(`Name one provider or URL: tiller ${verb} PROVIDER_OR_URL.`)
  const named = name && urlOf(name, models.providers)
  if (verb === 'logout') printOut(`${await accounts.signOut(named || (await onlyAccount(accounts)))}\n`)
  else if (named) await withHiddenInput((readLine) => login(accounts, named, flags, readLine))
  else await list(accounts, flags)
  return 0
}

function urlOf(name: string, providers: Provider[]): string {
  if (/^https?:\/\//i.test(name) && URL.canParse(name)) return name
  // Where each customer has a URL of their own, the name does not say which.
  const fixed = providers.filter((provider) => provider.baseUrl.startsWith('http') && !lacksUrl(provider))
  const url = fixed.find(({ id }) => id.toLowerCase() === name.toLowerCase())?.baseUrl
  if (url) return url
  // It is not repeated, since it may be a key given in the wrong place.
  throw new UsageError(`Give an endpoint's URL, or one of ${fixed.map(({ id }) => id).join(', ')}.`)
}

async function list(accounts: Accounts, { json }: Flags): Promise<void> {
  const stored = await accounts.list()
  if (stored.length === 0) printAside('No key or sign-in is stored. Add one with "tiller login PROVIDER_OR_URL".')
  for (const account of stored) {
    if (json) printJson(account)
    else printOut(`${account.baseUrl}: ${account.description}\n`)
  }
}

async function onlyAccount(accounts: Accounts): Promise<string> {
  const urls = (await accounts.list()).map(({ baseUrl }) => baseUrl)
  if (urls.length > 1) throw new UsageError(`Name the one to sign out of: ${urls.join(', ')}.`)
  if (!urls[0]) throw new Error('No key or sign-in is stored.')
  return urls[0]
}

async function login(accounts: Accounts, url: string, { device }: Flags, readLine: ReadLine): Promise<void> {
  const forbidden = accounts.whyForbidden(url)
  if (forbidden) throw new Error(forbidden)
  const way = accounts.waysFor(url).find(({ id }) => (id === 'oidc-device') === Boolean(device))
  if (device && !way) throw new UsageError(`--device is for an endpoint that the signIn setting names. ${url} is not.`)
  const key = accounts.issuerFor(url) ? undefined : await askForKey(url, way, readLine)
  if (key) {
    await accounts.storeKey(url, key)
    return printOut(`Stored the key for ${url}.\n`)
  }
  if (!way) throw new Error('No key was given.')
  const browser = browserHere(readLine)
  await accounts.signIn(url, way, {
    ...browser,
    showCode: (code, page) => printAside(`Enter the code ${code} at ${page.href}`),
    ...(device && { open: async (page) => printAside(`Sign in at ${page.href}`) }),
  })
  printOut(`Signed in to ${url}.\n`)
}

async function askForKey(url: string, way: Way | undefined, readLine: ReadLine): Promise<string | undefined> {
  printAside(`Paste the key for ${url}, which is not shown${way ? `, or press Enter for "${way.name}"` : ''}:`)
  const key = await readLine()
  if (key) checkKey(key)
  return key
}
