const { proxyActivities, sleep, workflowInfo } = require('@temporalio/workflow');

const { pay } = proxyActivities({ startToCloseTimeout: '5 seconds' });

/** The key is the run's, so a workflow that is started twice pays twice. */
exports.transfer = async (_input, { principal }) => {
  await pay(principal, workflowInfo().runId);
  await sleep('2 seconds');
  return 'Transferred';
};
