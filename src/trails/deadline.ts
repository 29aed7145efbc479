/** The result of `work`, or `otherwise` once `ms` have passed. The work goes on, and can ask whether it is late. */
export function inTime<Result>(
  ms: number | undefined,
  otherwise: Result,
  work: (isLate: () => boolean) => Promise<Result>,
): Promise<Result> {
  if (ms === undefined) return work(() => false);

  return new Promise((resolve, reject) => {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      resolve(otherwise);
    }, ms);

    work(() => isLate)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
