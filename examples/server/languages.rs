//! A refusal in the player's language.

use axum::http::{HeaderMap, header};
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use name_registry::Refusal;
use name_registry::messages::{self, Argument};
use serde_json::{Value, json};

type Bundle = FluentBundle<FluentResource>;

pub struct Languages {
    english: Bundle,
    korean: Bundle,
}

impl Languages {
    pub fn load() -> Result<Self, Box<dyn std::error::Error>> {
        Ok(Self {
            english: bundle("en", messages::ENGLISH)?,
            korean: bundle("ko", messages::KOREAN)?,
        })
    }

    /// The refusal's JSON, with its `message` in the language that the request prefers.
    pub fn describe(&self, refusal: &Refusal, request: &HeaderMap) -> Value {
        let bundle = self.preferred(request).unwrap_or(&self.english);
        let mut arguments = FluentArgs::new();
        for (name, argument) in refusal.arguments() {
            match argument {
                Argument::Number(number) => arguments.set(name, number),
                other => arguments.set(name, other.to_string()),
            }
        }

        let mut body = json!(refusal);
        let message =
            bundle.get_message(refusal.code()).or_else(|| bundle.get_message(messages::FALLBACK));
        if let Some(pattern) = message.and_then(|message| message.value()) {
            body["message"] =
                bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into();
        }
        body
    }

    fn preferred(&self, request: &HeaderMap) -> Option<&Bundle> {
        let accepted = request.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?.to_ascii_lowercase();
        let mut tags = accept_language::parse_with_quality(&accepted).into_iter();
        tags.find_map(|(tag, quality)| match tag.split(['-', '_']).next()? {
            "en" if quality > 0.0 => Some(&self.english),
            "ko" if quality > 0.0 => Some(&self.korean),
            _ => None,
        })
    }
}

fn bundle(language: &str, file: &str) -> Result<Bundle, Box<dyn std::error::Error>> {
    let mut bundle = Bundle::new_concurrent(vec![language.parse()?]);
    let resource =
        FluentResource::try_new(file.to_owned()).map_err(|(_, errors)| format!("{errors:?}"))?;
    bundle.add_resource_overriding(resource);
    // Many game clients draw Unicode's isolation marks as boxes.
    bundle.set_use_isolating(false);
    Ok(bundle)
}
