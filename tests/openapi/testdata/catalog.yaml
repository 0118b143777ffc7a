currencies: [gold]
items: {potion: {}}
starter: {currencies: {gold: 1000}}
shop:
  potion_pack: {cost: {gold: 100}, grant: {items: {potion: 3}}}
