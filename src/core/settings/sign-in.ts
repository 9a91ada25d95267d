export const SIGN_IN_SETTINGS = {}
