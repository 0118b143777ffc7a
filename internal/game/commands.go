package game

import (
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// The game's capabilities.
const (
	capCharacters  = "characters"
	capEconomy     = "economy"
	capEngagement  = "engagement"
	capInventory   = "inventory"
	capMail        = "mail"
	capMissions    = "missions"
	capPity        = "pity"
	capProgression = "progression"
	capRewards     = "rewards"
	capStamina     = "stamina"
)

// Commands lists the game's commands, sorted by name.
func (g *Game) Commands() []*engine.Command {
	return []*engine.Command{
		command(g, "engagement/check_in", (*turn).checkIn, granting(capEngagement)...),
		eachTime(command(g, "engagement/track", (*turn).track, capEngagement)),
		command(g, "mail/claim", (*turn).claimMail, granting()...),
		serverOnly(command(g, "mail/send", (*turn).sendMail, capMail)),
		command(g, "mission/activate", (*turn).activate, capMissions),
		command(g, "mission/admit", (*turn).admit, capMissions, capStamina),
		command(g, "mission/cancel", (*turn).cancel, capMissions, capStamina),
		command(g, "mission/complete", (*turn).complete, granting(capMissions, capProgression)...),
		serverOnly(command(g, "player/grant", (*turn).grantToPlayer, granting()...)),
		command(g, "player/level_up", (*turn).levelUp, capCharacters, capEconomy, capInventory, capProgression),
		command(g, "rewards/claim", (*turn).claimReward, granting(capRewards)...),
		command(g, "shop/purchase", (*turn).purchase, granting(capRewards)...),
		command(g, "stamina/refill", (*turn).refill, capEconomy, capStamina),
		command(g, "summon/pull", (*turn).pull, granting(capPity)...),
	}
}

// granting adds to a policy all that a grant may change.
func granting(policy ...string) []string {
	return append(policy, capCharacters, capEconomy, capInventory, capMail)
}

func command[Intent any](g *Game, name string, rule func(*turn, *Intent) (text, error), policy ...string) *engine.Command {
	slices.Sort(policy)
	run := func(tx *engine.Tx, body []byte) ([]byte, error) {
		intent := new(Intent)
		if err := readIntent(body, intent); err != nil {
			return nil, err
		}
		// The reply shows all of the policy, and not only what the rule opens.
		for _, capability := range policy {
			if !sealed(tx.Load(capability)) {
				return nil, foreign(capability)
			}
		}
		t := g.Begin(tx).turn()
		result, err := rule(t, intent)
		return result, t.finish(err)
	}
	return &engine.Command{Name: name, Capabilities: policy, Idempotent: true, Run: run}
}

func eachTime(c *engine.Command) *engine.Command {
	c.Idempotent = false
	return c
}

func serverOnly(c *engine.Command) *engine.Command {
	c.Allowed = func(s engine.Subject) bool { return slices.Contains(s.Caller.Roles, protocol.RoleServer) }
	c.Denial = `it lacks the role "` + protocol.RoleServer + `"`
	return c
}
