//! What a file or folder has besides its bytes and mode.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An owner and extended attributes, ACLs among them. A project has few different ones, so each is kept once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Option<&'static Unusual>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Owner {
    pub user: u32,
    pub group: u32,
}

/// By name.
pub type Extended = BTreeMap<Vec<u8>, Vec<u8>>;

type Unusual = (Option<Owner>, Extended);

impl Attributes {
    /// No `owner` stands for the user and group that Belay runs as.
    pub fn new(owner: Option<Owner>, extended: Extended) -> Self {
        static KNOWN: Mutex<BTreeSet<&Unusual>> = Mutex::new(BTreeSet::new());
        if owner.is_none() && extended.is_empty() {
            return Self(None);
        }
        let (mut known, unusual) =
            (KNOWN.lock().unwrap_or_else(PoisonError::into_inner), (owner, extended));
        let kept = known.get(&unusual).copied().unwrap_or_else(|| Box::leak(unusual.into()));
        known.insert(kept);
        Self(Some(kept))
    }

    pub fn owner(self) -> Option<Owner> {
        self.0?.0
    }

    pub fn extended(self) -> &'static Extended {
        static NONE: Extended = Extended::new();
        self.0.map_or(&NONE, |(_, extended)| extended)
    }
}

impl Serialize for Attributes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (owner, extended) = Option::<Unusual>::deserialize(deserializer)?.unwrap_or_default();
        Ok(Self::new(owner, extended))
    }
}
