// Keeps a server that names no host from listening on every interface.
const { Server } = process.getBuiltinModule('node:net');
const { listen } = Server.prototype;
Server.prototype.listen = function (port, callback) {
  return listen.call(this, port, '127.0.0.1', callback);
};
