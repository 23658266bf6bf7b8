const {
  ApplicationFailure,
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
} = require('@temporalio/workflow');

const ONCE = { startToCloseTimeout: '1 minute', retry: { maximumAttempts: 1 } };
const { begin, crash } = proxyActivities(ONCE);

/** A workflow of a user's own. The signal `end` says how it ends. */
exports.rebook = async (input, context) => {
  let ending;
  setHandler(defineSignal('end'), (given) => void (ending = given));
  await begin(input, context);
  await condition(() => ending);
  if (ending.continues) await continueAsNew(input, context);
  if (ending.crashes) await crash();
  if (ending.crashesLocally) await proxyLocalActivities(ONCE).crash();
  if (ending.rethrows) await crash().catch((cause) => Promise.reject(ApplicationFailure.create({ cause })));
  if (ending.declinedLocally) await proxyLocalActivities(ONCE).decline();
  if (ending.fails) throw ApplicationFailure.create({ message: ending.fails });
  if (ending.refuses) throw ApplicationFailure.nonRetryable(ending.refuses);
  return ending.returns;
};
