/** As the manifest names them. They are apart so that activation loads nothing else. */
export const SIDEBAR_ID = 'tiller.chat'
export const TAB_TYPE = 'tiller.chatTab'
