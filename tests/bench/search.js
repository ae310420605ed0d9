export async function searchFigures() {
  return [];
}
