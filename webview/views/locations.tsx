import type { VNode } from 'preact'
import type { View } from '../../src/protocol/steps'
import { fileTarget, Link } from '../controls/link'
import './locations.css'

export function Locations({ locations, omitted }: Extract<View, { type: 'locations' }>): VNode {
  return (
    <ul class="locations">
      {locations.map((location, index) => (
        <li key={index} title={location.text}>
          <span class="ellipsis">
            <Link target={fileTarget(location)}>
              {location.line === undefined ? location.label : `${location.label}:${location.line}`}
            </Link>
          </span>
          {location.text && <code class="ellipsis quiet">{location.text.trim()}</code>}
        </li>
      ))}
      {omitted > 0 && <li class="quiet">and {omitted.toLocaleString('en')} more</li>}
      {locations.length + omitted === 0 && <li class="quiet">No results</li>}
    </ul>
  )
}
