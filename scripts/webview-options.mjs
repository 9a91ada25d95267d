/**
 * How the sidebar is bundled, for the package and for its tests alike.
 *
 * @satisfies {import('esbuild').BuildOptions}
 */
export const WEBVIEW_OPTIONS = {
  entryPoints: { webview: 'webview/main.tsx' },
  bundle: true,
  minify: true,
  format: 'esm',
  splitting: true,
  chunkNames: 'webview/[name]-[hash]',
  assetNames: 'webview/[name]',
  target: 'chrome128',
  loader: { '.ttf': 'file' },
}
