import { createAnthropic } from '@ai-sdk/anthropic';
import { AiSdkPlugin } from '@temporalio/ai-sdk';
import { onTemporal } from './on-temporal';

export function setUp({ address }) {
  const modelProvider = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });
  return onTemporal('ai-sdk', address, { plugins: [new AiSdkPlugin({ modelProvider })] });
}
