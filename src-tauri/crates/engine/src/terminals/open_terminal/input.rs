//! Passes keys to a program. Those that a snapshot must precede go through the terminal's loop. All others go straight
//! to the program, so that typing never waits for the snapshot of a hook or of a turn's end.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Instant;

use belay_activity::Input;
use belay_agents::question::TypedText;
use belay_protocol::terminals::Activity;
use belay_terminal::{Input as Key, Keys};
use parking_lot::Mutex;

use super::OpenTerminal;
use crate::terminals::monitor::EventLoop;

/// Esc and Ctrl+C, plain and as kitty's keyboard protocol spells them.
const INTERRUPTS: [&[u8]; 5] = [b"\x1b", b"\x03", b"\x1b[27u", b"\x1b[27;1u", b"\x1b[99;5u"];
/// Ctrl+U and Ctrl+C, likewise.
const ERASERS: [&[u8]; 4] = [b"\x15", b"\x03", b"\x1b[117;5u", b"\x1b[99;5u"];
/// The keys that pick an answer to a question with no Enter.
const CHOICES: &[u8] = b"123456789yYnNaApP";

#[derive(Default)]
pub struct Keyboard {
    /// Held by a client until its keys are passed on, so that no later ones overtake them. The loop never takes it.
    order: Mutex<()>,
    draft: Mutex<Draft>,
}

#[derive(Default)]
struct Draft {
    keys: Keys,
    /// Set from an interrupt until the input is submitted or erased: some agents put the prompt back there.
    may_hold_prompt: bool,
}

impl OpenTerminal {
    /// For any thread but the loop's.
    pub fn input(self: &Arc<Self>, bytes: &[u8]) {
        let _in_order = self.keyboard.order.lock();
        let mut draft = self.keyboard.draft.lock();
        if draft.keys.clone().feed(bytes).iter().all(|key| self.inputs_before(key).is_empty()) {
            return self.write_keys(&mut draft, bytes, None);
        }
        drop(draft);
        let (terminal, bytes) = (self.clone(), bytes.to_vec());
        self.monitor.call(move |event_loop| terminal.input_in_loop(&bytes, event_loop));
    }

    pub fn input_in_loop(&self, bytes: &[u8], event_loop: &mut EventLoop) {
        self.write_keys(&mut self.keyboard.draft.lock(), bytes, Some(event_loop));
    }

    /// Presses Enter if `may` allows it, and no question has come up during the snapshot that begins the turn.
    pub fn enter_if(&self, event_loop: &mut EventLoop, may: impl Fn(Activity) -> bool) -> bool {
        let draft = &mut *self.keyboard.draft.lock();
        event_loop.feed_events();
        // A shell whose agent has left would run the message as a command.
        if !may(self.activity()) || !self.has_agent() {
            return false;
        }
        let (text, screen) = (draft.keys.draft(), self.pty.screen_text().screen);
        draft.keys.feed(b"\r");
        draft.may_hold_prompt = false;
        self.before_enter(&text, event_loop);
        event_loop.feed_events();
        let has_changed = self.pty.screen_text().screen != screen;
        if self.is(Activity::NeedsYou) || (has_changed && self.shows_question()) {
            return false;
        }
        let pasted = self.typed.lock().draft.clone();
        self.note_enter(pasted);
        self.write(b"\r");
        true
    }

    /// Whether, going by the keys, the agent's own input may hold text that has not been submitted.
    pub fn has_draft(&self) -> bool {
        let draft = self.keyboard.draft.lock();
        draft.keys.has_draft() || draft.may_hold_prompt
    }

    /// The length of the line that has been typed so far.
    pub fn draft_bytes(&self) -> usize {
        self.typed.lock().draft.rsplit('\n').next().map_or(0, str::len)
    }

    /// What the state machine has to hear before the program gets this key.
    fn inputs_before(&self, key: &Key) -> Vec<Input> {
        let bytes = match key {
            Key::Report(_) => return Vec::new(),
            Key::Submit { .. } => return vec![Input::Enter(None)],
            Key::Typed(bytes) => &bytes[..],
        };
        let may_start_work =
            self.monitor.status().key_matters_after.is_some_and(|at| Instant::now() > at);
        let is_choice = matches!(bytes, [key] if CHOICES.contains(key));
        let inputs = [
            (may_start_work && self.has_agent()).then_some(Input::Key),
            INTERRUPTS.contains(&bytes).then_some(Input::Interrupt),
            (is_choice && self.is(Activity::NeedsYou)).then_some(Input::Choice),
        ];
        inputs.into_iter().flatten().collect()
    }

    fn write_keys(&self, draft: &mut Draft, bytes: &[u8], mut event_loop: Option<&mut EventLoop>) {
        if self.is_shell() {
            self.prompt.note(bytes, &self.pty);
        }
        let is_answer = !draft.keys.has_draft() && self.is(Activity::NeedsYou);
        let keys = draft.keys.feed(bytes);
        // Before the echo can show. A submitted line stays a draft until its Enter goes.
        self.typed.lock().draft = match keys.last() {
            Some(Key::Submit { text, .. }) => text.clone(),
            _ => draft.keys.draft(),
        };
        for key in keys.iter().filter(|_| self.is_live()) {
            let (Key::Report(bytes) | Key::Typed(bytes) | Key::Submit { bytes, .. }) = key;
            draft.may_hold_prompt &= !ERASERS.contains(&&bytes[..]);
            draft.may_hold_prompt |= INTERRUPTS.contains(&&bytes[..]) && self.is(Activity::Working);
            match (key, event_loop.as_deref_mut()) {
                (Key::Submit { text, .. }, Some(event_loop)) => {
                    draft.may_hold_prompt = false;
                    self.before_enter(text, event_loop);
                    self.note_enter(text.clone());
                }
                (_, Some(event_loop)) => {
                    self.inputs_before(key).into_iter().for_each(|input| event_loop.feed(input))
                }
                (_, None) => {}
            }
            self.write(bytes);
        }
        if is_answer {
            draft.keys.forget_draft();
        }
        self.typed.lock().draft = draft.keys.draft();
    }

    /// If the snapshot fails, the Enter still goes through: it may be the one that quits.
    fn before_enter(&self, text: &str, event_loop: &mut EventLoop) {
        let words = || text.split_whitespace().map(OsString::from).collect::<Vec<_>>();
        let input = if event_loop.check_for_agent() {
            let is_prompt = !text.trim().is_empty() && !self.pty.reads_secret();
            Input::Enter(is_prompt.then(|| text.trim().into()))
        } else if self.terminals.agents.recognises(&words()) {
            Input::Launch(None)
        } else {
            Input::EndTurn
        };
        event_loop.feed(input);
    }

    fn note_enter(&self, submitted: String) {
        let entered_on = self.pty.screen_text().line;
        *self.typed.lock() = TypedText { draft: String::new(), submitted, entered_on };
    }

    fn write(&self, bytes: &[u8]) {
        self.monitor.post(Input::ExpectEcho);
        self.pty.write(bytes);
    }

    /// Without the guess at a question.
    fn is(&self, activity: Activity) -> bool {
        self.monitor.status().activity == activity
    }
}
