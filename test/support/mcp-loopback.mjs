// Preloaded into a server that would listen on every interface. It gets a free port on loopback, and prints it.
import { Server } from 'node:net'

const { listen } = Server.prototype
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => console.log(`port ${this.address().port}`))
}
