//! Which model to use, and which key may go to it.

use belay_protocol::builtin::{GetBuiltinKey, ModelChoice, Provider};
use belay_protocol::{Client, Error, Home, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct Flags {
    /// The kind of API [default: the setting agent.provider, or openai]
    #[arg(long, value_parser = providers())]
    provider: Option<Provider>,
    /// Where the model is served [default: the setting agent.base_url, or the provider's own address]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The model's name [default: the setting agent.model]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

fn providers() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::ALL.iter().map(|provider| provider.name()))
        .map(|name| Provider::named_or_default(Some(&name)))
}

impl Flags {
    pub fn choose(&self, home: &Home) -> Result<ModelChoice> {
        let settings = belay_settings::load(home);
        let usual = Provider::named_or_default(settings.agent_provider.as_deref());
        let provider = self.provider.unwrap_or(usual);
        // One provider's address and model mean nothing to the other.
        let setting = |value: Option<String>| value.filter(|_| provider == usual);
        let model = self.model.clone().or(setting(settings.agent_model));
        let model = model.filter(|name| !name.trim().is_empty()).ok_or_else(|| {
            let message = settings
                .problem
                .unwrap_or("No model is set, and Belay chooses none for you.".into());
            let hint = "Give --model NAME, or keep one with: belay config agent.model NAME";
            Error::invalid(message, hint)
        })?;
        let base_url = self.base_url.clone().or(setting(settings.agent_base_url));
        Ok(ModelChoice { provider, base_url, model })
    }

    /// A provider's variable is for its own address, or one that this very command names. A saved key is for the
    /// address that it was saved with.
    pub fn key(&self, choice: &ModelChoice, client: &mut Client) -> Result<Option<String>> {
        let variable = choice.provider.key_variable();
        let given = std::env::var(variable).ok().map(|key| key.trim().to_owned());
        let is_meant = choice.is_providers_own() || self.base_url.is_some();
        if let Some(key) = given.filter(|key| is_meant && !key.is_empty()) {
            return Ok(Some(key));
        }
        let saved = client.call(&GetBuiltinKey { choice: choice.clone() })?;
        if saved.is_none() && choice.is_providers_own() {
            let message = format!("There is no API key for {}.", choice.address());
            let hint = format!(
                "Set {variable}, or save one in the window. For a local server, give --base-url."
            );
            return Err(Error::failed(message, hint));
        }
        Ok(saved)
    }
}
