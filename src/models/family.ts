import type { Model } from '../core/model'
import { createModel, type ModelOptions } from './model'

/** Gives the chosen model, or by name another at the same endpoint. Each is kept, as it learns what its server accepts. */
export function modelFamily(options: ModelOptions): (name?: string) => Model {
  const models = new Map<string, Model>()
  return (name = options.model) => {
    const model =
      models.get(name) ?? createModel(name === options.model ? options : { ...options, model: name, price: undefined })
    models.set(name, model)
    return model
  }
}
