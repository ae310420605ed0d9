//! One interface to a language model, over any provider's API.

mod anthropic;
mod error;
mod openai;
pub mod text_mode;

use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, SystemTime};

use belay_protocol::builtin::{ModelChoice, Provider};
use belay_protocol::{Error, Result};
use futures_util::StreamExt;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Response, Url};
use serde::Serialize;
use serde_json::Value;
use sse_stream::SseStream;

pub use self::error::ModelError;
use crate::context::{Call, Message};

/// No model writes this much. It keeps a server that never stops from filling the memory.
const MAX_STREAM_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// Keeps a server's figures far from overflowing a sum.
const MAX_TOKENS: u64 = 1 << 32;

/// A tool, as the model is told of it.
#[derive(Serialize)]
pub struct Schema {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// Signed blocks, which the provider wants back unchanged.
    pub thinking: Vec<Value>,
    pub finish: Finish,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Finish {
    #[default]
    Complete,
    CutOff,
    Refused,
}

pub enum StreamEvent<'a> {
    Text(&'a str),
    /// What was heard so far is void.
    Retrying {
        cause: &'a str,
        wait: Duration,
    },
}

pub struct RetryPolicy {
    pub retries: u32,
    /// Doubles with each retry.
    pub first_wait: Duration,
    /// The longest that a server may ask to be left alone for.
    pub longest_wait: Duration,
    /// How long it may send nothing. A local model is silent while it reads the prompt.
    pub stall: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            retries: 4,
            first_wait: Duration::from_millis(500),
            longest_wait: Duration::from_mins(2),
            stall: Duration::from_mins(3),
        }
    }
}

/// What differs between the providers.
struct Api {
    /// Follows the address, up to its version.
    path: fn(&str) -> &'static str,
    headers: fn(Option<&str>) -> Vec<(&'static str, String)>,
    body: fn(&str, &[&Message], &[Schema]) -> Value,
    reader: fn() -> Box<dyn Reader>,
    /// The `type` of the event that ends a reply, where the stream does not end in `[DONE]`.
    last_event: Option<&'static str>,
}

macro_rules! api_of {
    ($($provider:ident: $module:ident, $variable:literal, $address:literal;)*) => {
        fn api_of(provider: Provider) -> Api {
            match provider {
                $(Provider::$provider => $module::API,)*
            }
        }
    };
}
belay_protocol::providers!(api_of);

/// Puts a reply together from its events.
trait Reader {
    /// Returns the text that the event adds.
    fn read<'a>(&mut self, event: &'a Value) -> &'a str;
    /// Whether the server has said why the reply ends.
    fn has_finished(&self) -> bool;
    fn into_reply(self: Box<Self>) -> Reply;
}

pub struct Model {
    name: String,
    api: Api,
    url: Url,
    key: Option<String>,
    retry: RetryPolicy,
    http: reqwest::Client,
    runtime: tokio::runtime::Runtime,
}

impl Model {
    pub fn new(choice: &ModelChoice, key: Option<String>, retry: RetryPolicy) -> Result<Self> {
        let api = api_of(choice.provider);
        let mut url = parse_address(choice.address())?;
        let base = url.path().trim_end_matches('/');
        url.set_path(&format!("{base}{}", (api.path)(base)));

        let mut headers = HeaderMap::new();
        for (name, value) in (api.headers)(key.as_deref()) {
            let mut value = HeaderValue::from_str(&value).map_err(|_| {
                let message = "The API key holds a character that no key has.";
                Error::invalid(message, "Copy it again.")
            })?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")))
            // A redirect would take the key to another address.
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(retry.stall.min(Duration::from_secs(15)))
            .read_timeout(retry.stall)
            // Nothing drives a connection while a command runs, so its closing would go unnoticed.
            .pool_max_idle_per_host(0);
        if url.scheme() == "http" {
            // A container may have no certificates to load.
            http = http.tls_certs_only([]);
        }
        if is_loopback(&url) {
            http = http.no_proxy();
        }
        let cannot = |cause: &dyn std::error::Error| {
            let message = format!("Belay cannot reach any model: {}.", error::root_cause(cause));
            Error::failed(message, "Check that CA certificates are installed.")
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            name: choice.model.clone(),
            runtime: runtime.map_err(|cause| cannot(&cause))?,
            http: http.build().map_err(|cause| cannot(&cause))?,
            api,
            url,
            key,
            retry,
        })
    }

    /// Retries whatever may pass, and gives up as soon as `interrupt` is set.
    pub fn ask(
        &self,
        messages: &[&Message],
        tools: &[Schema],
        interrupt: &AtomicBool,
        on_event: &mut dyn FnMut(StreamEvent),
    ) -> Result<Reply, ModelError> {
        let body = (self.api.body)(&self.name, messages, tools);
        let interrupted = async {
            while !interrupt.load(SeqCst) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = interrupted => Err(ModelError::Interrupted),
                reply = self.with_retries(&body, on_event) => reply,
            }
        })
    }

    async fn with_retries(
        &self,
        body: &Value,
        on_event: &mut dyn FnMut(StreamEvent),
    ) -> Result<Reply, ModelError> {
        let mut retries = 0;
        loop {
            let attempt = self.attempt(body, on_event).await;
            let (cause, asked) = match attempt.map_err(|error| error.without(self.key.as_deref())) {
                Err(ModelError::Transient { cause, wait }) => (cause, wait),
                outcome => return outcome,
            };
            if retries == self.retry.retries {
                let tries = retries + 1;
                return Err(ModelError::Permanent(format!("{cause} Belay tried {tries} times.")));
            }
            if let Some(wait) = asked.filter(|wait| *wait > self.retry.longest_wait) {
                let message = format!("{cause} It asks to wait {} seconds.", wait.as_secs());
                return Err(ModelError::Permanent(message));
            }
            let wait = asked.unwrap_or_else(|| jittered(self.retry.first_wait * (1 << retries)));
            on_event(StreamEvent::Retrying { cause: &cause, wait });
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(
        &self,
        body: &Value,
        on_event: &mut dyn FnMut(StreamEvent),
    ) -> Result<Reply, ModelError> {
        let request = self.http.post(self.url.clone()).json(body);
        let response =
            request.send().await.map_err(|cause| ModelError::of_sending(&cause, &self.url))?;
        let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
        let is_document = kind.is_some_and(|kind| kind.contains("json") || kind.contains("html"));
        if !response.status().is_success() || is_document {
            let (status, headers) = (response.status(), response.headers().clone());
            return Err(ModelError::of_response(status, &headers, &start_of(response).await));
        }

        let mut size = 0;
        let bytes = response.bytes_stream().take_while(move |chunk| {
            size += chunk.as_ref().map_or(0, |chunk| chunk.len());
            std::future::ready(size <= MAX_STREAM_BYTES)
        });
        let mut events = std::pin::pin!(SseStream::from_bytes_stream(bytes));
        let mut reader = (self.api.reader)();
        while let Some(event) = events.next().await {
            let data =
                event.map_err(|cause| ModelError::of_stream(&cause))?.data.unwrap_or_default();
            let event: Value = match data.trim() {
                "" => continue,
                "[DONE]" => return Ok(reader.into_reply()),
                data => serde_json::from_str(data).map_err(|_| {
                    ModelError::transient("The server sent an event that is not JSON.")
                })?,
            };
            if !event["error"].is_null() {
                return Err(ModelError::of_event(&event));
            }
            on_event(StreamEvent::Text(reader.read(&event)));
            if self.api.last_event.is_some_and(|last| event["type"] == last) {
                return Ok(reader.into_reply());
            }
        }
        if !reader.has_finished() {
            return Err(ModelError::transient("The reply broke off before its end."));
        }
        Ok(reader.into_reply())
    }
}

fn parse_address(address: &str) -> Result<Url> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        let hint = "Give one such as http://localhost:11434/v1.";
        Error::invalid("The model's address is not an http or https URL.", hint)
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        let variables: Vec<_> = Provider::ALL.iter().map(|it| it.key_variable()).collect();
        let hint = format!("Give the key in {} instead.", variables.join(" or "));
        return Err(Error::invalid("The model's address holds a name or a password.", hint));
    }
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

async fn start_of(mut response: Response) -> String {
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy(&body).into()
}

/// Up to a quarter less, so that runs which failed together do not come back together.
fn jittered(wait: Duration) -> Duration {
    let noise = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_micros() % 1000;
    wait - wait * noise / 4000
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn tokens(value: &Value) -> Option<u64> {
    value.as_u64().filter(|count| (1..MAX_TOKENS).contains(count))
}
