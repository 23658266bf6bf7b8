/*
 * For the Call Stack tab of Temporal UI, the SDK makes a bare `new Error()` at every promise of a workflow, and maps its
 * stack to the source. That is half of a workflow's CPU time, for a stack that always shows the same loop. So here an
 * error without a message has no stack. Every other error keeps its own.
 */
const { Error: RealError } = globalThis;

globalThis.Error = new Proxy(RealError, {
  construct: (target, args, newTarget) =>
    args.length === 0 && newTarget === Error
      ? (Object.create(target.prototype) as Error)
      : (Reflect.construct(target, args, newTarget) as Error),
});
