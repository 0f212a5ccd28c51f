#include "model/client/sarama/pitfalls.h"

const ClientPitfalls SARAMA_PITFALLS = {
    .join_timeout = "Consume returns \"i/o timeout\", and an application that exits on errors restarts",
    .patience_key = "Consumer.MaxProcessingTime",
    .watches_in_two_steps = true,
};
