//! The subcommand of each product, such as `polykiln thumb`, built from its declaration.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand, value_parser};

use super::input_args::InputArgs;
use super::option_args::{ShotArgs, argument, given_values};
use super::run_args::RunArgs;
use crate::api::PRODUCTS;
use crate::farm::NameTemplate;
use crate::farm::vary::Variation;
use crate::output::product::{ProductHelp, ProductType};
use crate::shot::{OptionValues, parse};

const IMAGE_FORMAT: &str = "image-format";
const CONTACT_SHEET: &str = "contact-sheet";
const VARY: &str = "vary";

/// The parsed subcommand of a product.
pub struct RenderCommand {
    pub product_type: &'static ProductType,
    pub product_values: OptionValues,
    pub image_format: Option<String>,
    pub contact_sheet: Option<PathBuf>,
    pub variations: Vec<Variation>,
    pub common: CommonArgs,
}

// The arguments that all products share. A doc comment here would replace each subcommand's description.
#[derive(Args)]
pub struct CommonArgs {
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Output folder, which gets the same subfolders as the inputs. For one model it may be a file, or - for standard
    /// output
    #[arg(short, long, value_name = "PATH", default_value = "out")]
    pub out: PathBuf,
    /// Each output's path below the output folder, without its extension. It may have {dir}, {stem}, {ext}, {unit},
    /// {clip}, {team}, {hash} and the keys of --vary, each also as in {stem:lower}
    #[arg(long, value_name = "TEMPLATE")]
    pub name: Option<NameTemplate>,
    /// Quality of a JPEG [default: 90]. It also makes a WebP lossy
    #[arg(long, value_name = "1..100", value_parser = parse::quality)]
    pub quality: Option<u8>,
    /// Also write a web page that shows the results, and works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub shot: ShotArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

fn product_named(name: &str) -> Option<&'static ProductType> {
    PRODUCTS.iter().copied().find(|product| product.name == name)
}

/// Adds the arguments to a product's subcommand.
fn add_arguments(command: Command) -> Command {
    let Some(product) = product_named(command.get_name()) else { return command };
    let help = &product.help;
    let mut command = command.arg(Arg::new(IMAGE_FORMAT).long(IMAGE_FORMAT).value_name("TYPE").help(help.image_format));
    if product.has_contact_sheet {
        let contact_sheet =
            Arg::new(CONTACT_SHEET).long(CONTACT_SHEET).value_name("FILE").value_parser(value_parser!(PathBuf));
        command = command.arg(contact_sheet.help("Also write one picture that shows all the results, with labels"));
    }
    if product.can_vary {
        let parse = |text: &str| Variation::parse(text, |path| Ok(path.to_owned()));
        let help = "Make one picture for each value of a shot option or setting: team=red,blue, yaw=0..360/8, or clip=* \
                    and team=* for all of them. Repeatable";
        let vary = Arg::new(VARY).long(VARY).value_name("KEY=A,B,...|KEY=FROM..TO/N").action(ArgAction::Append);
        command = command.arg(vary.value_parser(parse).help(help));
    }
    let own_options = (product.options)().into_iter().map(|option| argument(option).help_heading(help.heading));
    CommonArgs::augment_args(command.args(own_options))
        .mut_args(|argument| adjust_shot_option(argument, help))
        .after_help(format!("Example: {}", help.example))
}

/// Hides or rewords a shot option, if the product asks for that.
fn adjust_shot_option(argument: Arg, help: &ProductHelp) -> Arg {
    if help.hidden_shot_options.iter().any(|option| argument.get_id() == option.name) {
        return argument.hide(true);
    }
    match help.reworded_shot_options.iter().find(|reworded| argument.get_id() == reworded.option.name) {
        Some(reworded) => argument.value_name(reworded.value_name).help(reworded.help),
        None => argument,
    }
}

impl Subcommand for RenderCommand {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(
            PRODUCTS.iter().map(|product| Command::new(product.name).about(product.help.about).defer(add_arguments)),
        )
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        product_named(name).is_some()
    }
}

impl FromArgMatches for RenderCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let missing = || clap::Error::new(ErrorKind::MissingSubcommand);
        let (name, matches) = matches.subcommand().ok_or_else(missing)?;
        let product_type = product_named(name).ok_or_else(missing)?;
        Ok(Self {
            product_type,
            product_values: given_values(matches, &(product_type.options)())?,
            image_format: matches.get_one(IMAGE_FORMAT).cloned(),
            contact_sheet: if product_type.has_contact_sheet { matches.get_one(CONTACT_SHEET).cloned() } else { None },
            variations: matches.try_get_many(VARY).ok().flatten().into_iter().flatten().cloned().collect(),
            common: CommonArgs::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
