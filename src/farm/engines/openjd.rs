//! An Open Job Description bundle, as AWS Deadline Cloud takes it.

use std::path::Path;

use serde_json::{Value, json};

use crate::farm::paths::normalised;
use crate::farm::plan::Plan;
use crate::scene::{Error, Result};

pub const INPUTS_FILE: &str = "inputs.json";

pub struct Bundle<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    pub shards: usize,
    pub program: &'a str,
    pub is_check: bool,
    /// Further arguments, none of which is a path.
    pub shard_options: Vec<String>,
    pub merge_options: Vec<String>,
}

impl Bundle<'_> {
    /// The template, and its values as Deadline Cloud and as `openjd run -p file://` read them. Whatever the user wrote is a
    /// value, so that no `{{` in it is taken for a reference.
    pub fn files(&self) -> Result<[(&'static str, String); 3]> {
        let text = |path: &Path| {
            normalised(path)
                .to_str()
                .map(str::to_owned)
                .ok_or_else(|| Error::invalid_option("the path is not Unicode").in_file(path))
        };
        let path = |kind: &str, flow: &str| json!({ "type": "PATH", "objectType": kind, "dataFlow": flow });
        let string = || json!({ "type": "STRING" });
        let plan_name = self.plan.file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut parameters = vec![
            ("Program".to_owned(), string(), self.program.to_owned()),
            ("Project".to_owned(), path("DIRECTORY", "IN"), text(self.plan.dir())?),
            ("Plan".to_owned(), string(), plan_name),
            ("Inputs".to_owned(), path("FILE", "IN"), text(&self.folder.join(INPUTS_FILE))?),
            ("Out".to_owned(), path("DIRECTORY", "OUT"), text(&self.plan.out)?),
        ];
        let mut command = |name: &str, own: &[String], options: &[String]| {
            let mut words =
                Vec::from_iter([name, "{{Param.Project}}/{{Param.Plan}}", "--out={{Param.Out}}"].map(String::from));
            words.extend_from_slice(own);
            for option in options {
                let name = format!("Option{}", parameters.len());
                words.push(format!("{{{{Param.{name}}}}}"));
                parameters.push((name, string(), option.clone()));
            }
            json!({ "actions": { "onRun": { "command": "{{Param.Program}}", "args": words } } })
        };
        let mut own =
            vec!["--inputs={{Param.Inputs}}".to_owned(), format!("--shard={{{{Task.Param.Shard}}}}/{}", self.shards)];
        own.extend((!self.is_check).then(|| "--no-cache".to_owned()));
        let render = command(if self.is_check { "check" } else { "run" }, &own, &self.shard_options);
        let results = ["--report={{Param.Out}}/report.json", "--html={{Param.Out}}/index.html"].map(String::from);
        let merge = command("merge", &results, &self.merge_options);
        let definition = |(name, kind, _): &(String, Value, String)| {
            let mut own = kind.clone();
            own["name"] = name.clone().into();
            own
        };
        let shards = json!([{ "name": "Shard", "type": "INT", "range": format!("1-{}", self.shards) }]);
        let template = json!({
            "specificationVersion": "jobtemplate-2023-09",
            "name": "polykiln",
            "parameterDefinitions": Value::from_iter(parameters.iter().map(definition)),
            "steps": [
                { "name": "Render", "parameterSpace": { "taskParameterDefinitions": shards }, "script": render },
                { "name": "Merge", "dependencies": [{ "dependsOn": "Render" }], "script": merge },
            ],
        });
        let listed =
            Value::from_iter(parameters.iter().map(|(name, _, value)| json!({ "name": name, "value": value })));
        let by_name = Value::from_iter(parameters.into_iter().map(|(name, _, value)| (name, value)));
        let files = [
            ("template.json", template),
            ("parameter_values.json", json!({ "parameterValues": listed })),
            ("parameters.json", by_name),
        ];
        Ok(files.map(|(name, value)| (name, format!("{value:#}\n"))))
    }
}
