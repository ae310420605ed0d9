//! Which model the built-in agent uses, and the key for it.

use belay_protocol::agents::{AgentList, AgentStatus, ListAgents};
use belay_protocol::builtin::*;
use belay_protocol::{ErrorCode, Event, Home};
use belay_store::KeyPlace;

use super::BuiltinAgent;
use crate::failure::{Result, failure};

/// What the settings say, if they name a model.
fn chosen(home: &Home) -> Option<ModelChoice> {
    let settings = belay_settings::load(home);
    let provider = Provider::named_or_default(settings.agent_provider.as_deref());
    let (base_url, model) = (settings.agent_base_url, settings.agent_model?);
    Some(ModelChoice { provider, base_url, model })
}

impl BuiltinAgent {
    /// The built-in agent is always installed, but is no use without a model.
    pub fn list_agents(&self, call: ListAgents) -> Result<AgentList> {
        let mut list = self.agents.list(&call);
        if let Some(agent) = list.agents.iter_mut().find(|agent| agent.name == PROFILE) {
            agent.version = Some(env!("CARGO_PKG_VERSION").into());
            // A profile of the user's may name the model in its arguments.
            if !agent.custom && chosen(self.home).is_none() {
                (agent.status, agent.checking) = (AgentStatus::Unavailable, false);
                agent.reason =
                    Some("Built in, but no model is set: belay config agent.model NAME".into());
            }
        }
        Ok(list)
    }

    pub fn setup(&self, _: GetBuiltinSetup) -> Result<BuiltinSetup> {
        let choice = chosen(self.home);
        let keeps_keys_in = match self.store.key_place() {
            KeyPlace::Keychain => KeySource::Keychain,
            KeyPlace::File => KeySource::Store,
        };
        let is_in_shell = |variable: &str| {
            self.agents
                .environment(None)
                .iter()
                .any(|(name, key)| name == variable && !key.is_empty())
        };
        let key = match &choice {
            Some(it) if it.is_providers_own() && is_in_shell(it.provider.key_variable()) => {
                Some(KeySource::Environment)
            }
            Some(it) if self.store.has_model_key(it.address())? => Some(keeps_keys_in),
            _ => None,
        };
        Ok(BuiltinSetup { choice, key, keeps_keys_in })
    }

    pub fn set_setup(&self, SetBuiltinSetup { mut choice, key }: SetBuiltinSetup) -> Result<()> {
        let invalid = |message, hint| Err(failure(ErrorCode::Invalid, message, hint));
        choice.base_url =
            choice.base_url.map(|url| url.trim().into()).filter(|url: &String| !url.is_empty());
        let (model, key) = (choice.model.trim(), key.as_deref().map(str::trim));
        if model.is_empty() {
            return invalid(
                "No model is named.",
                "Give its name as the provider or server spells it.",
            );
        }
        if !["http://", "https://"].iter().any(|scheme| choice.address().starts_with(scheme)) {
            return invalid("That is not an address.", "Start it with http:// or https://.");
        }
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return invalid("The API key holds a character that no key has.", "Copy it again.");
        }
        let set = |key, value| belay_settings::set(self.home, key, value);
        set("agent.base_url", choice.base_url.as_deref().unwrap_or_default())?;
        set("agent.provider", choice.provider.name())?;
        set("agent.model", model)?;
        let kept = key.map(|key| {
            self.store.set_model_key(choice.address(), Some(key).filter(|it| !it.is_empty()))
        });
        self.events.send(Event::Settings);
        self.events.send(Event::Agents);
        Ok(kept.transpose().map(drop)?)
    }

    pub fn key(&self, GetBuiltinKey { choice }: GetBuiltinKey) -> Result<Option<String>> {
        Ok(self.store.model_key(choice.address())?)
    }
}
