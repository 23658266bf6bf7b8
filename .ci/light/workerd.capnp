using Workerd = import "/workerd/workerd.capnp";

# Every request goes to the service "holdline", whose address is given on the command line.
const config :Workerd.Config = (
  services = [
    (name = "holdline", external = (http = ())),
    (name = "client", worker = (
      modules = [(name = "client.js", esModule = embed "client.js")],
      compatibilityDate = "2025-01-01",
      globalOutbound = "holdline",
    )),
  ],
);
