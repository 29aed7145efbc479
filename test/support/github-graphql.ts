import { parse, valueFromASTUntyped } from 'graphql';

/**
 * Answers a GraphQL request from plain objects, with exactly the fields asked for, as gh demands.
 * A field may be a function of its arguments. One that an object lacks is null.
 */
export function answerGraphql({ query, variables = {} }, root) {
  const { definitions } = parse(query);
  const operation = definitions.find(({ kind }) => kind === 'OperationDefinition');

  for (const { variable, defaultValue } of operation.variableDefinitions) {
    if (defaultValue) variables[variable.name.value] ??= valueFromASTUntyped(defaultValue);
  }

  function select(value, selectionSet) {
    if (value === undefined || value === null || !selectionSet) return value ?? null;
    if (Array.isArray(value)) return value.map((each) => select(each, selectionSet));

    return Object.assign({}, ...selectionSet.selections.map((selection) => fieldsOf(value, selection)));
  }

  function fieldsOf(value, selection) {
    if (selection.kind === 'FragmentSpread') {
      return fieldsOf(
        value,
        definitions.find(({ name }) => name?.value === selection.name.value),
      );
    }
    if (selection.kind !== 'Field') {
      const applies = selection.typeCondition.name.value === value.__typename;
      return applies ? select(value, selection.selectionSet) : {};
    }

    const field = value[selection.name.value];
    const args = selection.arguments.map((one) => [
      one.name.value,
      valueFromASTUntyped(one.value, variables),
    ]);
    const result = typeof field === 'function' ? field(Object.fromEntries(args)) : field;
    return { [(selection.alias ?? selection.name).value]: select(result, selection.selectionSet) };
  }

  try {
    return { data: select(root, operation.selectionSet) };
  } catch (error) {
    return { data: null, errors: [{ type: 'UNPROCESSABLE', message: error.message }] };
  }
}

/** A list as GitHub pages it. */
export function connection(all) {
  return ({ first = 100, after }) => {
    const start = Number(after ?? 0);
    const end = start + Math.min(first, 100);
    const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
    return { nodes: all.slice(start, end), totalCount: all.length, pageInfo };
  };
}
