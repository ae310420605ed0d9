//! The one list of model providers. The setting, the flag and the runner's choice of API are all made from it.

/// Hands the list to a macro. A provider's name is its variant in snake case, and is also its module in the runner.
#[macro_export]
macro_rules! providers {
    ($define:ident) => {
        // The variant, the name, the variable that holds its key, and its own address.
        $define! {
            Openai: openai, "OPENAI_API_KEY", "https://api.openai.com/v1";
            Anthropic: anthropic, "ANTHROPIC_API_KEY", "https://api.anthropic.com";
        }
    };
}

macro_rules! define {
    ($($provider:ident: $name:ident, $variable:literal, $address:literal;)*) => {
        crate::wire_types! {
            /// A kind of API, which other servers may offer too.
            #[derive(Copy, Eq)]
            #[serde(rename_all = "snake_case")]
            pub enum Provider {
                $($provider,)*
            }
        }

        impl Provider {
            pub const ALL: &[Self] = &[$(Self::$provider,)*];
            /// Those of `agent.provider`, which may be empty.
            pub const SETTING_VALUES: &[&str] = &["", $(stringify!($name),)*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name),)*][self as usize]
            }

            pub fn key_variable(self) -> &'static str {
                [$($variable,)*][self as usize]
            }

            pub(crate) fn own_address(self) -> &'static str {
                [$($address,)*][self as usize]
            }
        }
    };
}
providers!(define);

impl Provider {
    /// The first in the list is the default.
    pub fn named_or_default(name: Option<&str>) -> Self {
        *Self::ALL.iter().find(|provider| Some(provider.name()) == name).unwrap_or(&Self::ALL[0])
    }
}
