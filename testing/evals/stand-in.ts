/** Goes with every result in which a fake had Claude's part. */
export const STAND_IN =
  'A scripted stand-in played Claude. This shows how Holdline works, and says nothing about Claude or the prompt.';
