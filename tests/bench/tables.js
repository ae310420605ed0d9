export async function tablesFigures() {
  return [];
}
