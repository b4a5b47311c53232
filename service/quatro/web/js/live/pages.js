/** @file This module reads the service's paged lists. */

export const MAX_PAGE_SIZE = 100;

/**
 * Return the first `count` items of a paged list, and whether it has more.
 *
 * The list is always read from its top, because a kept cursor would skip whatever has moved up past
 * it.
 * @template Item
 * @param {number} count
 * @param {(page: {limit: number, cursor?: string}) =>
 *   Promise<{items: Item[], next_cursor: string | null}>} fetchPage
 */
export async function fetchFirstItems(count, fetchPage) {
  /** @type {Item[]} */
  const items = [];
  let cursor;
  do {
    const page = await fetchPage({ limit: Math.min(MAX_PAGE_SIZE, count - items.length), cursor });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor && items.length < count);
  return { items, hasMore: Boolean(cursor) };
}
