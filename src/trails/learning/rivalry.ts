/** Old disagreements lose their hold over about 200 newer ones. */
const MEMORY = 0.995;

/**
 * How often each of two predictors was right where they disagreed: the learned product, and a plain vote of
 * the nearest tasks. The product needs many runs to learn where routes repeat and words say little.
 */
export interface Rivalry {
  product: number;
  vote: number;
}

interface Forecast {
  id: string | undefined;
  byProduct: number;
  byVote: number;
}

/** The vote's part in a probability: a quarter while the two are level, and next to none once it keeps losing. */
export function sayOfVote({ product, vote }: Rivalry): number {
  return ((vote + 1) / (vote + product + 2)) ** 2;
}

export function noteWinner(rivalry: Rivalry, forecasts: readonly Forecast[], taken: string): void {
  const favourite = (by: 'byProduct' | 'byVote') =>
    forecasts.reduce((best, forecast) => (forecast[by] > best[by] ? forecast : best));

  const voted = favourite('byVote');
  const productWasRight = favourite('byProduct').id === taken;
  if (voted.byVote === 0 || productWasRight === (voted.id === taken)) return;

  rivalry.product = MEMORY * rivalry.product + Number(productWasRight);
  rivalry.vote = MEMORY * rivalry.vote + Number(!productWasRight);
}
