//! Numbers as people write them.

/// Reads `1,234.5`, `1.234,5`, `14,50`, `$3` and `12%`. One comma before exactly three digits marks thousands.
pub fn number(cell: &str) -> Option<f64> {
    let is_unit = |c: char| c.is_whitespace() || "$€£¥%".contains(c);
    let cell = cell.trim_matches(is_unit);
    let (sign, figure) = match cell.strip_prefix(['-', '−']) {
        Some(figure) => (-1.0, figure.trim_start_matches(is_unit)),
        None => (1.0, cell.strip_prefix('+').unwrap_or(cell)),
    };
    if !figure.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let read =
        figure.parse().ok().or_else(|| grouped(figure, '.')).or_else(|| grouped(figure, ','));
    read.map(|value: f64| sign * value)
}

fn grouped(figure: &str, point: char) -> Option<f64> {
    let (whole, fraction) = figure.split_once(point).unwrap_or((figure, "0"));
    let groups: Vec<_> = whole.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let (first, rest) = groups.split_first()?;
    let leads = rest.is_empty() || first.len() <= 3 && !first.starts_with('0');
    let is_sound = leads && rest.iter().all(|group| group.len() == 3);
    is_sound.then(|| format!("{}.{fraction}", groups.concat()).parse().ok())?
}
