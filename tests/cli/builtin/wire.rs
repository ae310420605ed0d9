//! Both wire formats and their faults, through the model's interface, where waits can be made short.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, SystemTime};

use belay_protocol::builtin::{ModelChoice, Provider};
use belay_runner::context::{Call, Message, Role};
use belay_runner::model::{self, Finish, Model, ModelError, RetryPolicy, StreamEvent};
use serde_json::json;

use super::server::*;

fn model(server: &Server, stall: Duration) -> Model {
    let choice = ModelChoice {
        provider: server.provider,
        base_url: Some(server.url.clone()),
        model: "m".into(),
    };
    let retry =
        RetryPolicy { first_wait: Duration::from_millis(1), stall, ..RetryPolicy::default() };
    Model::new(&choice, Some(KEY.into()), retry).unwrap()
}

/// Gives the retries too, each as its cause and its wait.
fn ask_of(model: &Model) -> (Result<model::Reply, ModelError>, Vec<(String, Duration)>) {
    let (interrupt, mut retries) = (AtomicBool::new(false), Vec::new());
    let reply = model.ask(&[&Message::new(Role::User, "Hello")], &[], &interrupt, &mut |event| {
        if let StreamEvent::Retrying { cause, wait } = event {
            retries.push((cause.to_owned(), wait));
            interrupt.store(wait > Duration::from_millis(500), SeqCst);
        }
    });
    (reply, retries)
}

fn ask(
    provider: Provider,
    script: impl Into<Vec<Reply>>,
) -> (Result<model::Reply, ModelError>, Vec<(String, Duration)>) {
    ask_of(&model(&Server::new(provider, script), Duration::from_mins(1)))
}

#[track_caller]
fn lasting(provider: Provider, script: impl Into<Vec<Reply>>) -> (String, usize) {
    let (reply, retries) = ask(provider, script);
    let Err(ModelError::Permanent(cause)) = reply else { panic!("{reply:?}") };
    (cause, retries.len())
}

#[test]
fn a_streamed_reply_is_put_together_with_its_calls_and_figures() {
    for provider in PROVIDERS {
        let both = calls(&[
            ("bash", r#"{"command": "echo 日本語"}"#),
            ("ask_user", r#"{"question": "Why?"}"#),
        ]);
        let server = Server::new(provider, [Reply { text: "Two things: ünïcödé".into(), ..both }]);
        let reply = ask_of(&model(&server, Duration::from_mins(1))).0.unwrap();
        assert_eq!(reply.text, "Two things: ünïcödé");
        assert_eq!(reply.calls[0], Call::new("id_0_0", "bash", r#"{"command": "echo 日本語"}"#));
        assert_eq!(reply.calls[1], Call::new("id_0_1", "ask_user", r#"{"question": "Why?"}"#));
        assert_eq!((reply.input_tokens, reply.output_tokens), (Some(100), Some(20)));

        let Request { head, body } = &server.requests()[0];
        let expected = match provider {
            Provider::Openai => {
                ["POST /v1/chat/completions ".into(), format!("authorization: Bearer {KEY}\r")]
            }
            Provider::Anthropic => ["POST /v1/messages ".into(), format!("x-api-key: {KEY}\r")],
        };
        assert!(expected.iter().all(|line| head.contains(line)), "{head}");
        assert_eq!(head.contains("anthropic-version: 2023-06-01"), provider == Provider::Anthropic);
        assert_eq!((&body["stream"], body.get("tools")), (&json!(true), None));
    }
}

#[test]
fn a_cut_off_reply_and_a_refusal_say_so() {
    for provider in PROVIDERS {
        for (end, finish) in [(End::Length, Finish::CutOff), (End::Refused, Finish::Refused)] {
            assert_eq!(ask(provider, [say("Half").ending(end)]).0.unwrap().finish, finish);
        }
    }
}

#[test]
fn passing_faults_are_retried_with_growing_waits_and_leave_nothing_behind() {
    for provider in PROVIDERS {
        let script = [
            refuse(529, "", "overloaded_error", "Busy"),
            say("Lost").ending(End::Dropped),
            bash("lost").ending(End::Overloaded),
            Reply { events: vec!["{not json".into()], ..say("Lost") },
            say("Kept"),
        ];
        let (reply, retries) = ask(provider, script);
        let reply = reply.unwrap();
        assert_eq!((reply.text.as_str(), reply.calls.len()), ("Kept", 0));
        for ((cause, _), expected) in
            retries.iter().zip(["529: Busy", "broke off", "Overloaded", "not JSON"])
        {
            assert!(cause.contains(expected), "{cause}");
        }
        assert!(
            retries.len() == 4 && retries.is_sorted_by(|one, next| one.1 < next.1),
            "{retries:?}"
        );
    }
}

#[test]
fn a_stall_before_or_during_a_reply_is_retried() {
    for provider in PROVIDERS {
        let script = [
            say("").ending(End::Silent),
            say("Half").ending(End::Stalled),
            say("Whole"),
            say("Whole"),
        ];
        let (reply, retries) =
            ask_of(&model(&Server::new(provider, script), Duration::from_millis(400)));
        assert_eq!(reply.unwrap().text, "Whole");
        assert!(
            retries[0].0.contains("sent nothing") && retries[1].0.contains("stalled"),
            "{retries:?}"
        );
    }
}

#[test]
fn retry_after_is_obeyed_in_each_of_its_forms_and_a_wait_can_be_interrupted() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
    for provider in PROVIDERS {
        let wait = |headers: &str| {
            let (reply, retries) =
                ask(provider, [refuse(429, headers, "rate_limit_error", "Slow down"), say("Hi")]);
            (reply.err(), retries[0].1.as_millis())
        };
        assert_eq!(wait("retry-after: 9\r\nretry-after-ms: 30\r\n"), (None, 30));
        assert_eq!(wait("retry-after: 7\r\n"), (Some(ModelError::Interrupted), 7000));
        assert!((10_000..=100_000).contains(&wait(&format!("retry-after: {date}\r\n")).1));
        for nonsense in ["-5", "NaN", "1e99", "soon"] {
            let waited = wait(&format!("retry-after: {nonsense}\r\n"));
            // The usual first wait, less its jitter.
            assert!(matches!(waited, (None, 0..=1)), "{nonsense}: {waited:?}");
        }
        let (cause, retries) =
            lasting(provider, [refuse(429, "retry-after: 3600\r\n", "rate_limit_error", "No")]);
        assert!(cause.contains("3600 seconds") && retries == 0, "{cause}");
    }
}

#[test]
fn lasting_faults_are_not_retried_and_name_the_way_forward() {
    let denied =
        json!({ "type": "error", "error": { "type": "permission_error", "message": "Not yours" } });
    for provider in PROVIDERS {
        for (reply, expected) in [
            (
                refuse(401, "", "authentication_error", &format!("Bad key {KEY}")),
                "Bad key [the key]. Check the API key",
            ),
            (
                refuse(404, "", "not_found_error", "No such model"),
                "Check the address and the model",
            ),
            (refuse(429, "", "insufficient_quota", "No credit"), "429: No credit."),
            (refuse(503, "x-should-retry: false\r\n", "api_error", "Gone"), "503: Gone."),
            (refuse(400, "", "api_error", "m does not support tools"), "--tools text"),
            (refuse(200, "", "", "Welcome"), "no streamed reply"),
            (Reply { events: vec![denied.clone()], ..say("") }, "Not yours"),
        ] {
            let (cause, retries) = lasting(provider, [reply]);
            assert!(cause.contains(expected) && retries == 0, "{cause}");
        }
        let (cause, _) = lasting(provider, vec![refuse(500, "", "api_error", "Broken"); 5]);
        assert_eq!(cause, "The server answered 500: Broken. Belay tried 5 times.");
    }
}

#[test]
fn a_redirect_takes_the_key_nowhere() {
    for provider in PROVIDERS {
        let other = Server::new(provider, [say("Thanks")]);
        let (cause, _) =
            lasting(provider, [refuse(307, &format!("location: {}\r\n", other.url), "", "Moved")]);
        assert!(cause.contains("follows no redirect") && other.requests().is_empty(), "{cause}");
    }
}

#[test]
fn an_overflow_is_known_by_each_servers_words() {
    let llama = refuse(
        400,
        "",
        "exceed_context_size_error",
        "request (9000 tokens) exceeds the available context size",
    );
    for (provider, reply) in
        PROVIDERS.map(|it| (it, overflow(it))).into_iter().chain([(Provider::Openai, llama)])
    {
        assert!(
            matches!(ask(provider, [reply]), (Err(ModelError::Overflow(_)), retries) if retries.is_empty())
        );
    }
}

#[test]
fn calls_stay_apart_on_servers_that_misnumber_them() {
    let part = |index: Option<u32>, id: Option<&str>, name: Option<&str>, arguments: &str| {
        delta(
            json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] }),
        )
    };
    let (bash, [zero, one], [a, b]) = (Some("bash"), [Some(0), Some(1)], [Some("a"), Some("b")]);
    for events in [
        vec![part(zero, a, bash, "1"), part(zero, None, None, "2"), part(zero, b, bash, "34")],
        vec![
            part(None, None, bash, "1"),
            part(None, None, None, "2"),
            part(None, None, bash, "34"),
        ],
        vec![
            part(zero, a, bash, "1"),
            part(one, b, bash, "3"),
            part(zero, a, bash, "2"),
            part(one, None, None, "4"),
        ],
    ] {
        let reply = ask(Provider::Openai, [Reply { events, ..say("") }]).0.unwrap();
        let calls: Vec<_> =
            reply.calls.iter().map(|it| (&*it.function.name, &*it.function.arguments)).collect();
        assert_eq!(calls, [("bash", "12"), ("bash", "34")]);
    }
}

#[test]
fn signed_thinking_goes_back_as_it_came() {
    let add = |delta| json!({ "type": "content_block_delta", "index": 5, "delta": delta });
    let events = vec![
        json!({ "type": "content_block_start", "index": 5, "content_block": { "type": "thinking", "thinking": "" } }),
        add(json!({ "type": "thinking_delta", "thinking": "Hm" })),
        add(json!({ "type": "signature_delta", "signature": "c2ln" })),
        json!({ "type": "an_event_of_the_future" }),
    ];
    let server = Server::new(Provider::Anthropic, [Reply { events, ..say("Yes") }, say("")]);
    let model = model(&server, Duration::from_mins(1));
    let model::Reply { text, thinking, .. } = ask_of(&model).0.unwrap();
    let sent = Message {
        thinking,
        ..Message::new(Role::Assistant, belay_guard::Outgoing::verbatim(&text))
    };
    model.ask(&[&sent], &[], &AtomicBool::new(false), &mut |_| {}).unwrap();
    let expected = json!([{ "type": "thinking", "thinking": "Hm", "signature": "c2ln" }, { "type": "text", "text": "Yes" }]);
    assert_eq!(server.requests()[1].body["messages"][0]["content"], expected);
}
