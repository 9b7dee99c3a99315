//! Checking a rules file, and trying names against it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use name_registry::{InvalidInput, NamePolicy, Namespace, PgNameRegistry};
use serde::Deserialize;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::options::{Options, read_file};
use crate::output::{Answer, count, joined, row, say};

/// Stands for a scope, a class or a kind that the file does not name.
const ANY_OTHER: &str = "*";

#[derive(Args)]
pub struct Check {
    /// Names to try. The command fails if the rules refuse one. It cannot tell whether a name is taken
    names: Vec<String>,
    /// A UTF-8 file with more names to try, one on each line
    #[arg(long, value_name = "FILE")]
    names_file: Option<PathBuf>,
    /// The class to try them in. It is needed if the rules have several
    #[arg(long)]
    class: Option<String>,
    /// Use the rules for this scope, if the class has any
    #[arg(long)]
    scope: Option<String>,
    /// Use the rules for this kind of owner, if the class has any
    #[arg(long)]
    kind: Option<String>,
    /// List only the names that are refused
    #[arg(long)]
    refused_only: bool,
}

/// What a registry's own serialisation says of the scopes, classes and kinds that it has rules for.
#[derive(Deserialize, Default)]
struct Outline {
    scopes: Option<BTreeSet<String>>,
    classes: BTreeMap<String, Variants>,
    other_classes: Option<Variants>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Variants {
    scopes: Vec<String>,
    kind_rules: BTreeMap<String, Self>,
    scope_rules: Vec<Self>,
}

impl Outline {
    fn of(names: &PgNameRegistry) -> Self {
        serde_json::from_value(json!(names)).unwrap_or_default()
    }

    fn classes(&self) -> impl Iterator<Item = (&str, &Variants)> {
        let named = self.classes.iter().map(|(class, variants)| (class.as_str(), variants));
        named.chain(self.other_classes.iter().map(|variants| (ANY_OTHER, variants)))
    }

    /// The entries that can match next to no name, in any word list of the file.
    fn warnings(&self, names: &PgNameRegistry) -> Result<BTreeSet<String>> {
        let mut warnings = BTreeSet::new();
        for (class, own) in self.classes() {
            for variants in own.scope_rules.iter().chain([own]) {
                let scope = variants.scopes.first().map_or(ANY_OTHER, String::as_str);
                for kind in variants.kind_rules.keys().map(String::as_str).chain([ANY_OTHER]) {
                    let words = policy(names, scope, class, kind)?.words();
                    warnings.extend(
                        words.warnings().iter().map(|it| format!("in the class {class}, {it}")),
                    );
                }
            }
        }
        Ok(warnings)
    }
}

fn policy(names: &PgNameRegistry, scope: &str, class: &str, kind: &str) -> Result<NamePolicy> {
    Ok(names.for_kind(kind).rules(&Namespace::new(scope, class)?).policy().clone())
}

impl Check {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let names = options.rules()?;
        let outline = Outline::of(&names);
        let classes: Vec<_> = outline.classes().map(|(class, _)| class).collect();
        let warnings = outline.warnings(&names)?;

        let typed = self.typed_names()?;
        let mut tried = Vec::new();
        if !typed.is_empty() || self.class.is_some() {
            let policy = self.policy(&names, &outline, &classes)?;
            tried.extend(typed.iter().map(|name| (name, policy.parse(name))));
        }
        let refused = tried.iter().filter(|(_, parsed)| parsed.is_err()).count();
        tried.retain(|(_, parsed)| parsed.is_err() || !self.refused_only);

        let verdicts = tried.iter().map(|(typed, parsed)| {
            json!({ "typed": typed, "name": parsed.as_ref().ok(), "refusal": parsed.as_ref().err() })
        });
        let mut answer = Answer::new(&json!({
            "classes": classes, "warnings": warnings, "tried": typed.len(), "refused": refused, "names": verdicts.collect::<Vec<_>>(),
        }));
        let described =
            classes.iter().map(|class| if *class == ANY_OTHER { "any other class" } else { class });
        say!(answer, "The file is valid. It has rules for {}.", joined(described));
        for warning in &warnings {
            say!(answer, "warning: {warning}");
        }
        for (typed, parsed) in &tried {
            match parsed {
                Ok(name) => row!(answer, "ok", name.display()),
                Err(error) => row!(answer, "refused", typed, format!("{}: {error}", error.code())),
            }
        }
        if !typed.is_empty() {
            say!(answer, "The rules refuse {refused} of {}.", count(typed.len(), "name"));
        }
        Ok(answer.finding_if(refused > 0))
    }

    fn typed_names(&self) -> Result<Vec<String>> {
        let Some(file) = &self.names_file else { return Ok(self.names.clone()) };
        let text = read_file(file)?;
        if text.contains('\0') {
            return Err(Failure::in_file(
                file,
                "it has NUL bytes, as UTF-16 does: save it as UTF-8",
            ));
        }
        let lines: Vec<_> =
            text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).collect();
        if lines.is_empty() {
            return Err(Failure::in_file(file, "it has no names"));
        }
        Ok(self.names.iter().map(String::as_str).chain(lines).map(str::to_owned).collect())
    }

    fn policy(
        &self,
        names: &PgNameRegistry,
        outline: &Outline,
        classes: &[&str],
    ) -> Result<NamePolicy> {
        let class = match (self.class.as_deref(), classes) {
            (Some(class), _) if classes.contains(&class) || classes.contains(&ANY_OTHER) => class,
            (Some(class), _) => return Err(InvalidInput::UnknownClass(class.to_owned()).into()),
            (None, [only]) => only,
            (None, _) => {
                let message = format!("say with --class which rules to try: {}", joined(classes));
                return Err(Failure::usage("usage", message));
            }
        };
        if let (Some(scope), Some(listed)) = (&self.scope, &outline.scopes)
            && !listed.contains(scope)
        {
            return Err(InvalidInput::UnknownScope(scope.clone()).into());
        }
        let [scope, kind] = [&self.scope, &self.kind].map(|it| it.as_deref().unwrap_or(ANY_OTHER));
        policy(names, scope, class, kind)
    }
}
