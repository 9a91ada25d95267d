export const SHARING_SETTINGS = {}
