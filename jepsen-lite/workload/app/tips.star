def give(ctx, intent):
    ctx.game.spend({"gold": intent["amount"]})
    return {}
