//! Writes an Open Job Description bundle, which AWS Deadline Cloud accepts.

use std::path::Path;

use serde_json::{Value, json};

use crate::farm::paths::normalised;
use crate::farm::plan::Plan;
use crate::farm::shard::RunKind;
use crate::scene::{Error, Result};

/// The name of the bundle's list of inputs.
pub const INPUTS_FILE: &str = "inputs.json";

/// A job with two steps: render every shard, then merge them.
pub struct Bundle<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    pub shard_count: usize,
    /// The command that starts polykiln on a worker.
    pub program: &'a str,
    pub kind: RunKind,
    /// More arguments for each shard. None may be a path.
    pub shard_options: Vec<String>,
    /// More arguments for the merge. None may be a path.
    pub merge_options: Vec<String>,
}

/// A text file of a bundle.
pub struct BundleFile {
    pub name: &'static str,
    pub text: String,
}

/// A job parameter. All that the user wrote goes into parameters, so that a `{{` in it is not taken for a reference.
struct Parameter {
    name: String,
    definition: Value,
    value: String,
}

impl Parameter {
    fn string(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), definition: json!({ "type": "STRING", "name": name }), value: value.to_owned() }
    }

    fn path(name: &str, object_type: &str, data_flow: &str, path: &Path) -> Result<Self> {
        let absolute = normalised(path);
        let value = absolute.to_str().ok_or_else(|| Error::invalid_option("the path is not Unicode").in_file(path))?;
        let definition = json!({ "type": "PATH", "objectType": object_type, "dataFlow": data_flow, "name": name });
        Ok(Self { name: name.to_owned(), definition, value: value.to_owned() })
    }
}

impl Bundle<'_> {
    /// Returns the template, then its parameter values for Deadline Cloud, and those for `openjd run -p file://`.
    pub fn files(&self) -> Result<[BundleFile; 3]> {
        let mut parameters = vec![
            Parameter::string("Program", self.program),
            Parameter::path("Project", "DIRECTORY", "IN", self.plan.dir())?,
            Parameter::string("Plan", &self.plan.file.file_name().unwrap_or_default().to_string_lossy()),
            Parameter::path("Inputs", "FILE", "IN", &self.folder.join(INPUTS_FILE))?,
            Parameter::path("Out", "DIRECTORY", "OUT", &self.plan.output_dir)?,
        ];
        let shard = format!("--shard={{{{Task.Param.Shard}}}}/{}", self.shard_count);
        let mut shard_arguments = vec!["--inputs={{Param.Inputs}}", &shard];
        if self.kind == RunKind::Run {
            shard_arguments.push("--no-cache");
        }
        let render = step_script(self.kind.command_name(), &shard_arguments, &self.shard_options, &mut parameters);
        let merge_arguments = ["--report={{Param.Out}}/report.json", "--html={{Param.Out}}/index.html"];
        let merge = step_script("merge", &merge_arguments, &self.merge_options, &mut parameters);

        let shards = json!([{ "name": "Shard", "type": "INT", "range": format!("1-{}", self.shard_count) }]);
        let definitions: Value = parameters.iter().map(|parameter| parameter.definition.clone()).collect();
        let template = json!({
            "specificationVersion": "jobtemplate-2023-09",
            "name": "polykiln",
            "parameterDefinitions": definitions,
            "steps": [
                { "name": "Render", "parameterSpace": { "taskParameterDefinitions": shards }, "script": render },
                { "name": "Merge", "dependencies": [{ "dependsOn": "Render" }], "script": merge },
            ],
        });
        let value_list: Value =
            parameters.iter().map(|Parameter { name, value, .. }| json!({ "name": name, "value": value })).collect();
        let value_map: Value = parameters.into_iter().map(|parameter| (parameter.name, parameter.value)).collect();
        let file = |name, json: Value| BundleFile { name, text: format!("{json:#}\n") };
        Ok([
            file("template.json", template),
            file("parameter_values.json", json!({ "parameterValues": value_list })),
            file("parameters.json", value_map),
        ])
    }
}

/// Returns the script of a step that runs a polykiln command, and adds a parameter for each of the user's options.
fn step_script(command: &str, arguments: &[&str], user_options: &[String], parameters: &mut Vec<Parameter>) -> Value {
    let start = [command, "{{Param.Project}}/{{Param.Plan}}", "--out={{Param.Out}}"];
    let mut args: Vec<_> = start.iter().chain(arguments).map(|&argument| argument.to_owned()).collect();
    for option in user_options {
        let name = format!("Option{}", parameters.len());
        args.push(format!("{{{{Param.{name}}}}}"));
        parameters.push(Parameter::string(&name, option));
    }
    json!({ "actions": { "onRun": { "command": "{{Param.Program}}", "args": args } } })
}
