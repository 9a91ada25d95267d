import type { VNode } from 'preact'
import type { Attachment } from '../../src/protocol/entries'
import { Icon, IconButton, SKILL_ICON } from './icon'
import { fileTarget, Link } from './link'
import './chip.css'

interface Props {
  attachment: Attachment
  icon?: string
  onRemove?(): void
}

/** An attachment: a thumbnail if it is an image, otherwise its name. */
export function Chip({ attachment: { label, kind, location, image }, icon, onRemove }: Props): VNode {
  return (
    <li class={image ? 'chip chip-image' : 'chip'} title={label}>
      {image ? (
        <img src={`data:${image.mediaType};base64,${image.data}`} alt={label} />
      ) : (
        <>
          <Icon name={icon ?? (kind === 'skill' ? SKILL_ICON : location ? 'file' : 'attach')} />
          <span class="ellipsis">{location ? <Link target={fileTarget(location)}>{label}</Link> : label}</span>
        </>
      )}
      {onRemove && <IconButton icon="close" label={`Remove ${label}`} onClick={onRemove} />}
    </li>
  )
}
