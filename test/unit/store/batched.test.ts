import { batched } from '../../../store/batched';
import { eventually } from '../../support/harness';

test('calls made together share a batch, and one that is stuck does not stop the next', async () => {
  const batches = [];
  const double = batched((numbers) => {
    batches.push(numbers);
    return numbers.includes(0) ? new Promise(() => {}) : Promise.resolve(numbers.map((number) => number * 2));
  });
  void double(0);
  await eventually(() => batches.length === 1);

  expect(await Promise.all([double(1), double(2)])).toEqual([2, 4]);
  expect(batches).toEqual([[0], [1, 2]]);
});
