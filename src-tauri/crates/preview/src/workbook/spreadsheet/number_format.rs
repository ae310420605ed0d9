//! A number as its cell's format shows it.

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// Nothing for General. The two built-in date formats follow the reader's country, so they get one that is clear in all.
pub fn parse(id: Option<u32>, code: Option<&str>) -> Option<NumberFormat> {
    let code = match id {
        Some(14) => "yyyy-mm-dd",
        Some(22) => "yyyy-mm-dd hh:mm",
        _ => code.or_else(|| ssfmt::format_code_from_id(id?))?,
    };
    NumberFormat::parse(code).ok().filter(|_| !code.eq_ignore_ascii_case("general") && code != "@")
}

/// For a date whose format is not known.
pub fn of_date(date: &calamine::ExcelDateTime) -> Option<NumberFormat> {
    let code = match date.as_f64() {
        _ if date.is_duration() => "[h]:mm:ss",
        ..1.0 => "hh:mm:ss",
        days if days.fract() == 0.0 => "yyyy-mm-dd",
        _ => "yyyy-mm-dd hh:mm:ss",
    };
    parse(None, Some(code))
}

pub fn options(is_1904: bool) -> FormatOptions {
    let date_system = if is_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
    FormatOptions { date_system, ..FormatOptions::default() }
}

/// Spreadsheets keep 15 digits, and programs differ in the ones past those.
pub fn exact(number: f64) -> String {
    match number.to_string() {
        _ if number != 0.0 && !(1e-10..1e21).contains(&number.abs()) => {
            format!("{:e}", rounded(number))
        }
        long if long.len() > 16 && number.fract() != 0.0 => rounded(number).to_string(),
        short => short,
    }
}

fn rounded(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
