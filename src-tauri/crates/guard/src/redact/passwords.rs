//! The secrets inside a longer value, which a program takes apart and may then print alone.

/// Before a password in a connection string or a query.
const KEYS: [&str; 6] = ["password", "passwd", "pwd", "secret", "token", "accountkey"];

/// In an address such as a database's.
pub fn password_in(value: &str) -> Option<&str> {
    let (login, _) = value.split_once("://")?.1.rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    (!user.contains('/') && !password.is_empty()).then_some(password)
}

/// Each as it is written and as it is meant. A value that `is_secret` as a whole may be a login.
pub fn passwords_within(value: &str, is_secret: bool) -> Vec<String> {
    let mut found = Vec::from_iter(password_in(value));
    let fields = value.split([';', '&', '?', ' ']).filter_map(|field| field.split_once('='));
    let is_key = |key: &str| KEYS.iter().any(|it| key.to_ascii_lowercase().ends_with(it));
    found.extend(
        fields.filter(|it| is_key(it.0)).map(|it| it.1.trim_matches(['\'', '"', '{', '}'])),
    );
    if !value.contains("://") && !value.contains(['{', '\n', ' ']) {
        // Go's drivers take `user:password@tcp(host)/name`.
        let (login, place) = value.rsplit_once('@').unwrap_or((value, ""));
        let is_place = place.contains(['(', '/', ':']) && !place.starts_with("sha256:");
        let login = if is_place { Some(login) } else { is_secret.then_some(value) };
        found.extend(login.and_then(|it| it.split_once(':')).map(|it| it.1));
    }
    found.into_iter().flat_map(|it| [it.to_owned(), percent_decoded(it)]).collect()
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}
