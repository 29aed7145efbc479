/**
 * The exponents of a product of signals, with how sure each is. Choices are scored by the sum of exponent
 * times log-signal, and a softmax makes that a probability.
 */
export interface Exponents {
  values: Float64Array;
  /** The curvature of the log-likelihood so far: a square matrix, of which the lower half is kept. */
  curvature: Float64Array;
}

/** One step of a run: the log-signals of each option, what was predicted, and which option was taken. */
export interface Example {
  options: readonly { signals: readonly number[]; probability: number }[];
  taken: number;
}

/** How firmly the starting values are held, in observations. */
const PRIOR_WEIGHT = 4;
/** Old examples lose their hold over about 2,000 runs, so that the exponents can still move. */
const MEMORY = 0.9995;
const MAX_MOVE = 0.5;
/** A model that was always right has no curvature, and one surprise would wreck it. This much is assumed. */
const SURPRISE_BRAKE = 0.25;
const NEGLIGIBLE = 0.002;

export function startingExponents(values: readonly number[]): Exponents {
  return { values: Float64Array.from(values), curvature: new Float64Array(values.length ** 2) };
}

export function copyOf({ values, curvature }: Exponents): Exponents {
  return { values: values.slice(), curvature: curvature.slice() };
}

export function scoreOf({ values }: Exponents, signals: readonly number[]): number {
  let score = 0;
  for (let index = 0; index < signals.length; index++) {
    score += (values[index] as number) * (signals[index] as number);
  }
  return score;
}

/**
 * One gradient step for one run, scaled by the curvature (an online Newton step). It needs no learning rate,
 * and settles in tens of runs where plain descent takes thousands.
 */
export function learn({ values, curvature }: Exponents, examples: readonly Example[]): void {
  const size = values.length;
  const gradient = new Float64Array(size);
  for (let cell = 0; cell < curvature.length; cell++) (curvature[cell] as number) *= MEMORY;

  for (const { options, taken } of examples) {
    const expected = new Float64Array(size);
    for (const { signals, probability } of options) {
      for (let row = 0; row < size; row++)
        (expected[row] as number) += probability * (signals[row] as number);
    }

    options.forEach(({ signals, probability }, option) => {
      if (probability < NEGLIGIBLE && option !== taken) return;

      const surplus = signals.map((signal, row) => signal - (expected[row] as number));
      addOuterProduct(
        curvature,
        surplus,
        option === taken ? Math.max(probability, SURPRISE_BRAKE) : probability,
      );
      if (option !== taken) return;
      for (let row = 0; row < size; row++) (gradient[row] as number) += surplus[row] as number;
    });
  }

  const move = solve(curvature, gradient);
  const scale = Math.min(1, MAX_MOVE / Math.hypot(...move));
  for (let row = 0; row < size; row++) (values[row] as number) += scale * (move[row] as number);
}

function addOuterProduct(matrix: Float64Array, vector: readonly number[], weight: number): void {
  for (let row = 0; row < vector.length; row++) {
    const scaled = weight * (vector[row] as number);
    if (scaled === 0) continue;

    for (let column = 0; column <= row; column++) {
      (matrix[row * vector.length + column] as number) += scaled * (vector[column] as number);
    }
  }
}

/** Solves (curvature + prior) · x = target by Cholesky factorisation. */
function solve(curvature: Float64Array, target: Float64Array): Float64Array {
  const size = target.length;
  const factor = curvature.slice();
  const at = (row: number, column: number) => factor[row * size + column] as number;

  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      let rest = at(row, column);
      for (let inner = 0; inner < column; inner++) rest -= at(row, inner) * at(column, inner);
      factor[row * size + column] =
        row === column ? Math.sqrt(rest + PRIOR_WEIGHT) : rest / at(column, column);
    }
  }

  const x = target.slice();
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++)
      (x[row] as number) -= at(row, column) * (x[column] as number);
    (x[row] as number) /= at(row, row);
  }
  for (let row = size - 1; row >= 0; row--) {
    for (let later = row + 1; later < size; later++)
      (x[row] as number) -= at(later, row) * (x[later] as number);
    (x[row] as number) /= at(row, row);
  }
  return x;
}
