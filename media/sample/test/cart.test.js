import assert from 'node:assert/strict'
import { test } from 'node:test'
import { subtotal, total } from '../src/cart.js'

const items = [
  { name: 'Rope', price: 1250, quantity: 2 },
  { name: 'Cleat', price: 499, quantity: 1 },
]

test('adds up the items', () => {
  assert.equal(subtotal(items), 2999)
})

test('takes a percentage off the total', () => {
  assert.equal(total(items, 10), 2699)
})
