export const OPERATOR = process.env.USER || 'operator';
