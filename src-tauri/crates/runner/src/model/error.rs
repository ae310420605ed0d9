//! Why a request gave no reply, and whether to try again. The rules are those of the providers' own SDKs.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::Value;

/// No status tells of an overflow, so it is known by the words of OpenAI, Anthropic, llama.cpp, vLLM and others.
const OVERFLOW: [&str; 9] = [
    "context_length_exceeded",
    "maximum context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum model length",
    "request_too_large",
];
/// Errors that no wait cures. OpenAI sends the first with the status of a rate limit.
const PERMANENT: [&str; 6] = [
    "insufficient_quota",
    "invalid_request_error",
    "authentication_error",
    "billing_error",
    "permission_error",
    "not_found_error",
];
const NO_TOOLS: [&str; 3] = ["does not support tools", "--jinja", "--enable-auto-tool-choice"];
const MAX_MESSAGE_CHARS: usize = 600;

#[derive(Debug, PartialEq)]
pub enum ModelError {
    /// The request does not fit the model's context.
    Overflow(String),
    /// [`super::Model::ask`] retries these, and never returns one.
    Transient {
        cause: String,
        wait: Option<Duration>,
    },
    Permanent(String),
    Interrupted,
}

impl ModelError {
    pub(super) fn transient(cause: impl Into<String>) -> Self {
        Self::Transient { cause: cause.into(), wait: None }
    }

    pub(super) fn of_sending(error: &reqwest::Error, url: &Url) -> Self {
        let server = url.origin().ascii_serialization();
        Self::transient(if error.is_timeout() {
            format!("{server} sent nothing for too long.")
        } else {
            format!("{server} cannot be reached: {}.", root_cause(error))
        })
    }

    pub(super) fn of_stream(error: &sse_stream::Error) -> Self {
        let cause = error.source().and_then(|cause| cause.downcast_ref::<reqwest::Error>());
        Self::transient(if cause.is_some_and(reqwest::Error::is_timeout) {
            "The reply stalled.".into()
        } else {
            format!("The reply broke off: {}.", root_cause(error))
        })
    }

    /// An error in the middle of a reply, after the status said that all was well.
    pub(super) fn of_event(event: &Value) -> Self {
        let body = event.to_string();
        let cause = format!("The server broke off its reply: {}", message(&body));
        if mentions(&body, &OVERFLOW) {
            Self::Overflow(cause)
        } else if mentions(&body, &PERMANENT) {
            Self::Permanent(cause)
        } else {
            Self::transient(cause)
        }
    }

    pub(super) fn of_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let code = status.as_u16();
        let cause = format!("The server answered {code}: {}", message(body));
        if code == 413 || (code != 429 && !status.is_success() && mentions(body, &OVERFLOW)) {
            return Self::Overflow(cause);
        }
        let hint = match code {
            _ if mentions(body, &NO_TOOLS) => " For a model without tool calls, add --tools text.",
            200..=299 => " That is no streamed reply. Check the address.",
            300..=399 => {
                " Belay follows no redirect, since the key would go too. Give the new address."
            }
            401 | 403 => " Check the API key for this address.",
            404 => " Check the address and the model's name.",
            _ => "",
        };
        let is_transient = match header(headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ if !hint.is_empty() || mentions(body, &PERMANENT[..1]) => false,
            _ => matches!(code, 408 | 409 | 429 | 500..),
        };
        if is_transient {
            Self::Transient { cause, wait: retry_after(headers) }
        } else {
            Self::Permanent(cause + hint)
        }
    }

    /// Some servers quote the key that they were given. A very short one is a dummy, and would match ordinary words.
    pub(super) fn without(mut self, key: Option<&str>) -> Self {
        if let Some(key) = key.filter(|key| key.len() >= 8)
            && let Self::Overflow(cause) | Self::Permanent(cause) | Self::Transient { cause, .. } =
                &mut self
        {
            *cause = cause.replace(key, "[the key]");
        }
        self
    }
}

pub(super) fn root_cause(error: &dyn Error) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), root_cause);
    cause.split(" (os error").next().unwrap_or_default().into()
}

fn mentions(body: &str, phrases: &[&str]) -> bool {
    let body = body.to_lowercase();
    phrases.iter().any(|phrase| body.contains(phrase))
}

/// The server's own words, as one sentence.
fn message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    let words = places.into_iter().find_map(Value::as_str).unwrap_or(body).split_whitespace();
    let line: String =
        words.collect::<Vec<_>>().join(" ").chars().take(MAX_MESSAGE_CHARS).collect();
    match line.trim_end_matches('.') {
        "" => "it gave no reason.".into(),
        line => format!("{line}."),
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// In milliseconds, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |name, unit: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? * unit).ok()
    };
    let until_date = || {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    };
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(until_date)
}
