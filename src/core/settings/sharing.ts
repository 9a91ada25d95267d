import * as z from 'zod/mini'
import { setting, url } from './setting'

export const SHARING_SETTINGS = {
  share: setting(
    z.enum(['manual', 'auto', 'disabled']),
    'When a chat is published to `shareUrl`: `manual` on `/share`, after a preview; `auto` after every turn; `disabled` never.',
    'manual',
  ),
  shareUrl: setting(url, 'Your own `tiller share-server`. There is no default, and without one nothing is shared.'),
}
