export async function pagingFigures() {
  return [];
}
