//! Similarity in meaning, from an OpenAI-compatible endpoint. It is asked in the background, so nobody need wait.

use std::collections::{HashMap, VecDeque};
use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_guard::Outgoing;
use parking_lot::{Condvar, Mutex, MutexGuard};
use serde::Deserialize;

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How long a failed endpoint is left alone.
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// Past this, an answer that has not come is reported.
const SLOW: Duration = Duration::from_secs(2);
const BATCH: usize = 64;
const MAX_TEXT_CHARS: usize = 2000;
const MAX_REPLY_BYTES: u64 = 32 << 20;
const KEPT_QUERIES: usize = 64;
const KEPT_TEXTS: usize = 20_000;

#[derive(Clone, PartialEq)]
pub struct Endpoint {
    pub url: String,
    pub model: String,
    pub key: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Similarity {
    /// A cosine for each document.
    Known(Vec<f32>),
    Coming,
    /// A sentence about an endpoint that failed or is slow.
    Trouble(String),
}

pub struct Question {
    pub endpoint: Endpoint,
    pub query: Outgoing,
    pub documents: Arc<Vec<Outgoing>>,
}

#[derive(Clone, Default)]
pub struct Embeddings(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    endpoint: Option<Endpoint>,
    /// Of length one.
    vectors: HashMap<String, Vec<f32>>,
    /// Which of those are drafts, oldest first.
    queries: VecDeque<String>,
    /// Only the latest question is worth an answer.
    next: Option<Question>,
    asking_since: Option<Instant>,
    failure: Option<(Instant, String)>,
}

impl Embeddings {
    /// Answers from the cache, or starts to ask and waits up to `patience`. `on_answer` is then called, however late.
    pub fn similarity(
        &self,
        question: Question,
        patience: Duration,
        on_answer: impl Fn() + Send + 'static,
    ) -> Similarity {
        let (state, answered) = &*self.0;
        let mut state = state.lock();
        if state.endpoint.as_ref() != Some(&question.endpoint) {
            let (endpoint, asking_since) = (Some(question.endpoint.clone()), state.asking_since);
            *state = State { endpoint, asking_since, ..State::default() };
        }
        let (query, documents) = (question.query.clone(), question.documents.clone());
        if let Some(known) = state.answer(&query, &documents) {
            return known;
        }
        state.next = Some(question);
        if state.asking_since.is_none() {
            let embeddings = self.clone();
            let worker = std::thread::Builder::new().name("embeddings".into());
            if worker.spawn(move || embeddings.work(on_answer)).is_ok() {
                state.asking_since = Some(Instant::now());
            }
        }
        let is_waiting = |state: &mut State| state.answer(&query, &documents).is_none();
        answered.wait_while_for(&mut state, is_waiting, patience);
        let is_slow =
            !patience.is_zero() || state.asking_since.is_some_and(|at| at.elapsed() > SLOW);
        state.answer(&query, &documents).unwrap_or(match is_slow {
            true => trouble("has not answered yet"),
            false => Similarity::Coming,
        })
    }

    fn work(&self, on_answer: impl Fn()) {
        let (state, answered) = &*self.0;
        let mut state = state.lock();
        while let Some(question) = state.next.take() {
            state.asking_since = Some(Instant::now());
            if let Err(cause) = fill(&mut state, &question)
                && state.endpoint.as_ref() == Some(&question.endpoint)
            {
                (state.failure, state.next) = (Some((Instant::now(), cause)), None);
            }
            answered.notify_all();
            on_answer();
        }
        state.asking_since = None;
    }
}

impl State {
    fn answer(&self, query: &str, documents: &[Outgoing]) -> Option<Similarity> {
        let cosines = self.vectors.get(query).and_then(|query| {
            documents.iter().map(|text| Some(dot(query, self.vectors.get(&**text)?))).collect()
        });
        let failure = self.failure.as_ref().filter(|(at, _)| at.elapsed() < RETRY_AFTER);
        cosines.map(Similarity::Known).or(failure.map(|(_, cause)| trouble(cause)))
    }
}

fn trouble(cause: &str) -> Similarity {
    Similarity::Trouble(format!(
        "The embeddings endpoint {cause}, so suggestions go by words alone."
    ))
}

/// Fetches the vectors that the question lacks, with the lock released meanwhile.
fn fill(state: &mut MutexGuard<State>, question: &Question) -> Result<(), String> {
    if state.vectors.len() > KEPT_TEXTS {
        state.vectors.clear();
    }
    let texts = question.documents.iter().chain([&question.query]);
    let lacking: Vec<_> = texts.filter(|text| !state.vectors.contains_key(&***text)).collect();
    for batch in lacking.chunks(BATCH) {
        let vectors = MutexGuard::unlocked(state, || request(&question.endpoint, batch))?;
        if state.endpoint.as_ref() != Some(&question.endpoint) {
            return Ok(());
        }
        state.vectors.extend(batch.iter().map(|text| text.to_string()).zip(vectors));
    }
    if !state.queries.iter().any(|query| **query == *question.query) {
        state.queries.push_back(question.query.to_string());
    }
    if state.queries.len() > KEPT_QUERIES
        && let Some(oldest) = state.queries.pop_front()
    {
        state.vectors.remove(&oldest);
    }
    Ok(())
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

/// An error follows “The embeddings endpoint”. It never quotes the address, which may hold a password.
fn request(
    Endpoint { url, model, key }: &Endpoint,
    texts: &[&Outgoing],
) -> Result<Vec<Vec<f32>>, String> {
    let unreachable = |cause: reqwest::Error| match cause {
        _ if cause.is_timeout() => format!("did not answer within {TIME_LIMIT:?}"),
        _ if cause.is_builder() => "is not an http or https address".to_owned(),
        _ => "cannot be reached".to_owned(),
    };
    let url = format!("{}/embeddings", url.trim_end_matches('/').trim_end_matches("/embeddings"));
    let input: Vec<_> = texts.iter().map(|text| format!("{text:.MAX_TEXT_CHARS$}")).collect();
    // A redirect would take the user's drafts to an address that they did not choose.
    let client = reqwest::blocking::Client::builder().redirect(reqwest::redirect::Policy::none());
    let request = client.timeout(TIME_LIMIT).build().map_err(unreachable)?.post(url);
    let request = key.iter().fold(request, |request, key| request.bearer_auth(key));
    let body = serde_json::json!({ "model": model, "input": input });
    let response = request.json(&body).send().map_err(unreachable)?;
    if !response.status().is_success() {
        return Err(format!("answered {}", response.status()));
    }
    let reply = std::io::BufReader::new(response.take(MAX_REPLY_BYTES));
    let reply =
        serde_json::from_reader(reply).ok().filter(|it: &Reply| it.data.len() == texts.len());
    let mut items = reply.ok_or("did not answer with one vector for each text")?.data;
    items.sort_by_key(|item| item.index);
    let unit = |Item { embedding, .. }| {
        let length = dot(&embedding, &embedding).sqrt().max(f32::MIN_POSITIVE);
        embedding.iter().map(|part| part / length).collect()
    };
    Ok(items.into_iter().map(unit).collect())
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
