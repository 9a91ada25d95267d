/** A map that forgets what was set longest ago, so that a turn of any length takes the same memory. */
export class Recent<Value> extends Map<string, Value> {
  constructor(private readonly capacity = 500) {
    super()
  }

  override set(key: string, value: Value): this {
    this.delete(key)
    super.set(key, value)
    const [oldest] = this.keys()
    if (this.size > this.capacity && oldest !== undefined) this.delete(oldest)
    return this
  }
}
