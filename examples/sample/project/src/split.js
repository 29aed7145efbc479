/** Each guest's share of a bill, in cents. */
export function split(cents, guests) {
  const share = Math.floor(cents / guests);
  return Array.from({ length: guests }, () => share);
}
