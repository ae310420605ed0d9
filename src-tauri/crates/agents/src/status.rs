//! Reads an agent's state from what it shows.

use belay_protocol::terminals::Activity;
use regex::Regex;
use serde::{Deserialize, Serialize};

/// A profile's `[status]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusRules {
    pub title: Patterns,
    /// For the line that the cursor rests in.
    pub line: Patterns,
    /// For the whole screen. `needs_you` overrides all else; the others count only until something else has spoken.
    pub screen: Patterns,
    /// What the screen shows once a resumed agent has loaded its conversation.
    resumed: Option<Pattern>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Patterns {
    needs_you: Option<Pattern>,
    working: Option<Pattern>,
    idle: Option<Pattern>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|_| format!("{text:.200} is not a regular expression"))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().into()
    }
}

impl StatusRules {
    pub fn has_loaded(&self, screen: &str) -> bool {
        self.resumed.as_ref().is_none_or(|pattern| pattern.0.is_match(screen))
    }

    pub fn can_tell_idle(&self) -> bool {
        [&self.title, &self.line, &self.screen].iter().any(|patterns| patterns.can_tell_idle())
    }
}

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.in_order().next().is_none()
    }

    pub fn can_tell_idle(&self) -> bool {
        self.idle.is_some()
    }

    pub fn read(&self, text: &str) -> Option<Activity> {
        self.in_order().find(|(pattern, _)| pattern.is_match(text)).map(|(_, activity)| activity)
    }

    fn in_order(&self) -> impl Iterator<Item = (&Regex, Activity)> {
        [
            (&self.needs_you, Activity::NeedsYou),
            (&self.working, Activity::Working),
            (&self.idle, Activity::Idle),
        ]
        .into_iter()
        .filter_map(|(pattern, activity)| Some((&pattern.as_ref()?.0, activity)))
    }
}

/// The meaning of a state in the status escape, OSC 7501.
pub fn escape_activity(state: &str) -> Option<Activity> {
    match state {
        "working" => Some(Activity::Working),
        "blocked" => Some(Activity::NeedsYou),
        "idle" | "done" | "error" => Some(Activity::Idle),
        _ => None,
    }
}
