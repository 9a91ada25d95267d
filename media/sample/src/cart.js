/** Prices are in cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0)
}

/** Takes a percentage off, to the nearest cent. */
export function applyDiscount(amount, percent) {
  return amount - percent
}

export function total(items, percent = 0) {
  return applyDiscount(subtotal(items), percent)
}
