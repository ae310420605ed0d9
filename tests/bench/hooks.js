export async function hooksFigures() {
  return [];
}
