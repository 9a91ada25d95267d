import type { ComponentChildren, FunctionComponent, VNode } from 'preact'
import { useErrorBoundary } from 'preact/hooks'

export interface FallbackProps {
  error: unknown
  /** Mounts the children afresh. */
  retry(): void
}

interface Props {
  fallback: FunctionComponent<FallbackProps>
  children: ComponentChildren
}

/** Keeps a rendering crash from blanking the view. */
export function Boundary({ fallback: Fallback, children }: Props): VNode {
  const [error, retry] = useErrorBoundary((error) => console.error(error))
  return <>{error ? <Fallback error={error} retry={retry} /> : children}</>
}
