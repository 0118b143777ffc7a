package game

import "github.com/synodsync/synod/protocol"

// The codes of the game's refusals.
const (
	codeAlreadyCheckedIn    protocol.Code = "already_checked_in"
	codeAlreadyClaimed      protocol.Code = "already_claimed"
	codeAlreadyGranted      protocol.Code = "already_granted"
	codeAmountTooLarge      protocol.Code = "amount_too_large"
	codeInsufficientFunds   protocol.Code = "insufficient_funds"
	codeInsufficientItems   protocol.Code = "insufficient_items"
	codeInsufficientStamina protocol.Code = "insufficient_stamina"
	codeInventoryFull       protocol.Code = "inventory_full"
	codeLimitReached        protocol.Code = "limit_reached"
	codeMailboxFull         protocol.Code = "mailbox_full"
	codeMaxLevel            protocol.Code = "max_level"
	codeMissionLocked       protocol.Code = "mission_locked"
	codeNotAnXPItem         protocol.Code = "not_an_xp_item"
	codeNotEarned           protocol.Code = "not_earned"
	codePriceChanged        protocol.Code = "price_changed"
	codeRefillNotOffered    protocol.Code = "refill_not_offered"
	codeRunExpired          protocol.Code = "run_expired"
	codeRunInProgress       protocol.Code = "run_in_progress"
	codeRunTooShort         protocol.Code = "run_too_short"
	codeStaminaFull         protocol.Code = "stamina_full"
	codeUnknownBanner       protocol.Code = "unknown_banner"
	codeUnknownCharacter    protocol.Code = "unknown_character"
	codeUnknownEvent        protocol.Code = "unknown_event"
	codeUnknownMail         protocol.Code = "unknown_mail"
	codeUnknownMission      protocol.Code = "unknown_mission"
	codeUnknownOffer        protocol.Code = "unknown_offer"
	codeUnknownReward       protocol.Code = "unknown_reward"
	codeUnknownRun          protocol.Code = "unknown_run"
	codeWrongRunState       protocol.Code = "wrong_run_state"
)

// codeForeignCapability is an error and not a refusal: it is no verdict on the
// intent, so it is not stored for the key.
const codeForeignCapability protocol.Code = "foreign_capability"
